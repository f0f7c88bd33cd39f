// The blocks above the floor. A block is held only with its whole history above the floor.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "base/validators.h"
#include "consensus/block_set.h"
#include "consensus/commit.h"
#include "consensus/signed.h"

namespace bowhead {

struct Vertex {
  BlockRef ref;
  // Positions in the round below.
  BlockSet parents;
  WallTime timestamp;
  // The block, or the skip message that fills it. Null in round 0 and in a DAG read from a file.
  SignedPtr origin;
  // Released on delivery.
  Payload payload;
  // Its history had to wait for novelty budget, so it is cited only as a last resort.
  bool over_budget = false;

  // Set by the Dag: the position in its round, and the author's next block in that round.
  size_t position = 0;
  const Vertex* twin = nullptr;

  bool filled() const { return origin && origin->skip() != nullptr; }
  std::span<const BlockRef> late() const {
    if (!origin || filled()) return {};
    return origin->block()->late;
  }
};

// One round, in the order of admission.
class Layer {
 public:
  explicit Layer(int validators) : first_(validators) {}

  size_t size() const { return blocks_.size(); }
  const Vertex& operator[](size_t position) const { return *blocks_[position]; }
  // One of the author's blocks, or null. Any others follow through Vertex::twin.
  const Vertex* Of(ValidatorId author) const { return first_[author]; }
  const AuthorSet& authors() const { return authors_; }
  AuthorSet AuthorsOf(const BlockSet& blocks) const;
  bool has_twins() const { return size() > static_cast<size_t>(authors_.Weight()); }
  bool IsDelivered(const Vertex& block) const { return delivered_.Contains(block.position); }
  bool IsCited(const Vertex& block) const { return cited_.Contains(block.position); }

 private:
  friend class Dag;

  std::vector<std::unique_ptr<Vertex>> blocks_;
  PerValidator<const Vertex*> first_;
  AuthorSet authors_;
  BlockSet delivered_;
  BlockSet cited_;
};

class Dag {
 public:
  // An empty DAG for the rounds from `lowest` up.
  Dag(int validators, Round lowest);
  // A DAG that holds round 0.
  explicit Dag(const Chain& chain);

  Round lowest() const { return lowest_; }
  // Below lowest() if the DAG is empty.
  Round highest() const { return lowest_ + static_cast<int64_t>(layers_.size()) - 1; }
  // The highest round with blocks by `quorum` authors.
  Round Frontier(int quorum) const;
  int64_t size() const { return size_; }
  // Rises with every change, so that what was computed from the DAG can tell when it is stale.
  uint64_t version() const { return version_; }

  // Empty outside the rounds held.
  const Layer& layer(Round round) const;
  const Vertex* Find(const BlockRef& ref) const;
  // Whether the block is held, or has sunk to the floor.
  bool Satisfies(const BlockRef& ref) const { return ref.round < lowest_ || Find(ref) != nullptr; }
  // The highest round in which the author has a block; below lowest() if there is none.
  Round NewestRound(ValidatorId author) const { return std::max(newest_[author], lowest_ - 1); }
  // The authors of blocks whose transactions are yet to be delivered.
  AuthorSet Loaded() const;

  // The positions of those of `refs` that are held. All must be of one round.
  BlockSet Resolve(std::span<const BlockRef> refs) const;
  // The block must be new and not below lowest().
  const Vertex& Insert(Vertex block);

  // Marks the leader's undelivered history above round 0 as delivered, and hands it over in order.
  std::vector<DeliveredBlock> Deliver(const Vertex& leader);
  // Marks a block and its history as part of this validator's own history.
  void Cite(const Vertex& block);
  // Drops the rounds up to `floor`. Round 0 stays while the floor is 0, as round 1 is built on it.
  void RaiseFloor(Round floor);
  // Takes over the delivered marks of a checkpoint, also for blocks that are yet to come.
  void MarkDelivered(std::span<const BlockRef> refs);
  // In rising order.
  std::vector<BlockRef> Delivered() const;

 private:
  Layer& Mutable(Round round) { return layers_[round - lowest_]; }
  // Sets `mark` on the block and its history, late references included, and returns those that
  // lacked it. A marked block's history is marked already, so the cost follows the result.
  std::vector<Vertex*> Mark(const Vertex& top, BlockSet Layer::* mark);
  Payload Unload(Vertex& block);

  int validators_;
  Round lowest_;
  std::deque<Layer> layers_;
  Layer empty_;
  int64_t size_ = 0;
  uint64_t version_ = 0;
  PerValidator<Round> newest_;
  PerValidator<int> loaded_;
  std::set<BlockRef> delivered_absent_;
};

// A block and its history through parents alone, down to a given round: the papers' causal history.
class Cone {
 public:
  Cone(const Dag& dag, const Vertex& top, Round lowest);

  // Empty outside the cone's rounds.
  const BlockSet& At(Round round) const;

 private:
  Round top_;
  std::vector<BlockSet> downward_;
};

}  // namespace bowhead
