#include <atomic>
#include <thread>

#include "storage/retention.h"
#include "tests/storage/fixture.h"

namespace bowhead {
namespace {

using limits::kKiB;
using limits::kMiB;
using testing::ElementsAre;
using testing::HasSubstr;

using PruningTest = StoreTest;

TEST_F(PruningTest, StaysJustUnderTheBudgetAcrossRestarts) {
  constexpr uint64_t kBudget = 1024 * kKiB;
  for (int start = 0; start < 6; ++start) {
    const uint64_t bytes = store_ ? store_->bytes() : 0;
    Open(kBudget);
    EXPECT_EQ(store_->bytes(), bytes);
    Grow(90, 1000);
    EXPECT_LE(store_->bytes(), kBudget);
  }
  EXPECT_GT(store_->bytes(), kBudget * 2 / 3);
  // The count is of what is there: a header and a commit add about 600 bytes to each payload.
  const int64_t blocks = 4 * (history_.round() - store_->extent().horizon);
  EXPECT_NEAR(store_->bytes(), blocks * 1600, blocks * 150);
  ExpectWhole();
}

TEST_F(PruningTest, TinyBudgetKeepsTheTwoNewestCheckpoints) {
  Open(1);
  for (int round = 0; round < 150; ++round) {
    Grow(1);
    Extent expected;
    if (checkpoints_.size() >= 2) {
      const CommitterState& base = checkpoints_.end()[-2].state;
      expected = {base.floor, base.index + 1};
    }
    ASSERT_EQ(store_->extent(), expected) << "round " << round;
  }
  EXPECT_EQ(std::get<CheckpointOffer>(store_->Answer(CheckpointQuery{})).attestations.size(), 2);
  ExpectWhole();
}

TEST_F(PruningTest, KeepsWhatAQuorumHasYetToReach) {
  Open(1);
  CommitIndex base;
  for (int round = 0; round < 200; ++round) {
    Batch batch = history_.NextRound(0);
    batch.shared = CommitIndex(100);
    for (const Checkpoint& checkpoint : batch.checkpoints) {
      if (checkpoint.state.index <= batch.shared) base = checkpoint.state.index;
    }
    store_->Write({batch}, false);
    store_->Prune();
  }
  ASSERT_GT(base, CommitIndex(0));
  EXPECT_EQ(store_->extent().first_commit, base + 1);
}

TEST_F(PruningTest, IgnoresBlocksAtOrBelowTheHorizon) {
  Open(1);
  Grow(100);
  const auto& [ref, parcel] = *blocks_.lower_bound(StartOf(store_->extent().horizon));
  store_->Write({{.blocks = {{ref, parcel}}}}, false);
  ExpectWhole();
}

TEST_F(PruningTest, ConsumerHoldsTheHorizonAcrossRestartsUntilItAcknowledgesOrGoes) {
  Open(1);
  store_->Acknowledge("indexer", CommitIndex(5));
  Grow(100);
  Open(1);
  Grow(100);
  EXPECT_EQ(store_->extent(), Extent());

  const CommitIndex second = checkpoints_[1].state.index;
  store_->Acknowledge("indexer", second - 1);
  store_->Prune();
  EXPECT_EQ(store_->extent().first_commit, checkpoints_[0].state.index + 1);
  store_->Acknowledge("indexer", second);
  store_->Acknowledge("indexer", CommitIndex(1));
  store_->Prune();
  EXPECT_EQ(store_->extent().first_commit, second + 1);

  EXPECT_TRUE(store_->RemoveConsumer("indexer"));
  EXPECT_FALSE(store_->RemoveConsumer("indexer"));
  store_->Prune();
  EXPECT_EQ(store_->extent().first_commit, checkpoints_.end()[-2].state.index + 1);
  Open(1);
  EXPECT_TRUE(store_->consumers().empty());
  ExpectWhole();
}

TEST_F(PruningTest, NewConsumerBelowTheHorizonKeepsItsIndexAndHoldsNothing) {
  Open(1);
  Grow(100);
  const Extent extent = store_->extent();
  store_->Acknowledge("late", CommitIndex(1));
  Grow(100);
  EXPECT_EQ(store_->consumers().at(0).acknowledged, CommitIndex(1));
  EXPECT_GT(store_->extent().first_commit, extent.first_commit);
}

TEST_F(PruningTest, DropsOnlyTheSlowestConsumerWhenTheDiskIsAboutToFill) {
  Open(1);
  store_->Acknowledge("slow", CommitIndex(1));
  Grow(200);
  store_->Acknowledge("quick", store_->last_commit());
  free_bytes_ = kDiskReserveBytes - 1;
  EXPECT_THAT(Grow(32), ElementsAre("slow"));
  EXPECT_GT(store_->extent().first_commit, CommitIndex(2));
  // It stays listed, so that it learns of its gap when it returns.
  EXPECT_EQ(store_->consumers().at(1).acknowledged, CommitIndex(1));
  ExpectWhole();
}

TEST_F(PruningTest, RefusesBadNamesAndTooManyConsumers) {
  Open();
  const auto add = [&](const std::string& name) {
    return ErrorOf([&] { store_->Acknowledge(name, CommitIndex(0)); });
  };
  EXPECT_THAT(add(""), HasSubstr("1 to 128 bytes"));
  EXPECT_THAT(add(std::string(129, 'x')), HasSubstr("1 to 128 bytes"));
  EXPECT_THAT(add("two\nlines"), HasSubstr("control characters"));
  for (size_t i = 0; i < limits::kConsumersMax; ++i) ASSERT_EQ(add(std::to_string(i)), "no error");
  EXPECT_THAT(add("one more"), HasSubstr("256 consumers"));
  EXPECT_EQ(add("1"), "no error");
  // Removing a name leaves those that it is a prefix of.
  store_->RemoveConsumer("1");
  Open();
  EXPECT_EQ(store_->consumers().size(), limits::kConsumersMax - 1);
}

TEST_F(PruningTest, ReadersAtTheHorizonNeverSeeAHole) {
  Open(1);
  std::atomic<int> commits_read = 0;
  std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Extent extent = store_->extent();
      const Fetch fetch{.range = FetchRange{StartOf(extent.horizon), extent.horizon + 40}};
      for (const Parcel& parcel : Ask(fetch).parcels) ASSERT_NO_THROW(CheckPayload(parcel));
      const CommitPtr commit = store_->ReadCommit(extent.first_commit);
      if (!commit) continue;
      ++commits_read;
      for (const DeliveredBlock& block : commit->blocks) ASSERT_FALSE(block.payload.bytes.empty());
    }
  });
  while (history_.round() < Round(1500) || (commits_read < 100 && !HasFailure())) Grow(100);
}

TEST_F(PruningTest, DiskShrinksWhenTheBudgetDoes) {
  Open();
  for (int round = 0; round < 400; ++round) store_->Write({history_.NextRound(64 * kKiB)}, false);
  EXPECT_GT(DiskBytes(directory_), 100 * kMiB);
  Open(1);
  Grow(1);
  EXPECT_LT(store_->bytes(), 20 * kMiB);
  // A blob file of up to 16 MiB may straddle the horizon.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (DiskBytes(directory_) > store_->bytes() + 20 * kMiB) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << DiskBytes(directory_) << " bytes";
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  ExpectWhole();
}

}  // namespace
}  // namespace bowhead
