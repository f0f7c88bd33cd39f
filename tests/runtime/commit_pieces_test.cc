#include "node/runtime/api/commit_pieces.h"

#include <gtest/gtest.h>

#include <random>

#include "bowhead/v1/ledger.pb.h"
#include "tests/support/test_chain.h"

namespace bowhead {
namespace {

// Returns the transactions that a client would read.
std::vector<std::string> ReadPieces(const Commit& commit) {
  std::vector<std::string> transactions;
  const std::vector<Rope> pieces = ToPieces(commit);
  EXPECT_FALSE(pieces.empty());
  for (const Rope& rope : pieces) {
    v1::CommitPiece piece;
    EXPECT_TRUE(piece.ParseFromString(std::string(Flatten(rope).view())));
    EXPECT_LE(SizeOf(rope), kPieceBytesMax + 100);
    EXPECT_EQ(piece.index(), commit.index.value);
    EXPECT_EQ(piece.digest(), ViewOf(commit.digest));
    EXPECT_EQ(piece.first_position(), transactions.size());
    EXPECT_EQ(piece.last(), &rope == &pieces.back());
    transactions.insert(transactions.end(), piece.transactions().begin(),
                        piece.transactions().end());
  }
  return transactions;
}

TEST(CommitPieces, AnEmptyCommitIsOnePiece) {
  const Commit commit{.index = CommitIndex(3), .blocks = {{}, {}}};
  EXPECT_EQ(ToPieces(commit).size(), 1);
  EXPECT_TRUE(ReadPieces(commit).empty());
}

TEST(CommitPieces, HoldEveryTransactionOnceInOrder) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Commit commit{.index = CommitIndex(seed + 1), .digest = {1, 2, 3}};
    std::vector<std::string> all;
    for (size_t blocks = random() % 6; blocks > 0; --blocks) {
      std::vector<std::string> block(random() % 16);
      for (std::string& transaction : block) {
        const std::array<size_t, 3> sizes = {0, random() % 300000, limits::kTransactionBytesMax};
        transaction.assign(std::min(sizes[random() % 3], sizes.back()),
                           static_cast<char>(random()));
        all.push_back(transaction);
      }
      commit.blocks.push_back({.payload = Pack(block)});
    }
    EXPECT_TRUE(ReadPieces(commit) == all) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bowhead
