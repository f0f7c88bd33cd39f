// Signed blocks from a short text. Validators are the letters from `a` on. Rounds count from 1 and
// are parted by `|` or a new line. Each word of a round makes one block for each of its authors:
//
//   abc        a, b and c build, each on the block of every author in the round below
//   *          everyone builds;  -d  is everyone but d
//   ab:cd      a and b build on c and d only, and like every block on their own
//   *:-a       everyone builds, and none but a builds on a
//   a a'       twins: more primes (up to 3) give a greater digest, and are cited only by name
//   b:a'c      b builds on the twin a' and on c
//   b:-d+d1    b leaves out d, and has a late reference to d's block of round 1
//
// A block is named as in `a3` or `a3'`, and that name is its one transaction. Its timestamp lies
// within the second that its round numbers. Nothing checks that the blocks are valid.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "consensus/dag.h"
#include "tests/support/test_chain.h"

namespace bowhead {

class TestDag {
 public:
  // `chain` must outlive it. Text that does not parse throws Error.
  explicit TestDag(const TestChain& chain, std::string_view text = {});

  // Adds the rounds of `text` on top, `times` over.
  TestDag& Add(std::string_view text, int times = 1);

  // In the order written, so each comes after its history.
  const std::vector<Parcel>& parcels() const { return parcels_; }
  const Parcel& operator[](std::string_view name) const;
  // Also for round 0.
  BlockRef Ref(std::string_view name) const;
  // A block that is not from the text has a name that ends in `?`.
  std::string NameOf(const BlockRef& ref) const;
  // Inserts those of the blocks that the DAG still needs.
  void InsertInto(Dag& dag) const;

 private:
  struct Builder {
    ValidatorId author;
    int primes = 0;
  };

  std::vector<Builder> Builders(std::string_view list, const AuthorSet& everyone) const;
  void AddWord(std::string_view word, const AuthorSet& below, AuthorSet& built);
  void AddBlock(const Builder& builder, BlockHeader header);
  static std::string Name(const Builder& builder, Round round);

  const TestChain* chain_;
  Round round_;
  // The authors with an unprimed block in `round_`.
  AuthorSet authors_;
  std::vector<Parcel> parcels_;
  std::map<std::string, BlockRef, std::less<>> refs_;
};

// Puts a block into the DAG without admission. Its history must be there.
const Vertex& InsertBlock(Dag& dag, const Parcel& parcel);

}  // namespace bowhead
