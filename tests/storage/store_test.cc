#include "storage/answer.h"
#include "tests/storage/fixture.h"

namespace bowhead {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

std::vector<BlockRef> TopsOf(const Fetched& fetched) {
  std::vector<BlockRef> tops;
  tops.reserve(fetched.parcels.size());
  for (const Parcel& parcel : fetched.parcels) tops.push_back(parcel.message->top);
  return tops;
}

TEST_F(StoreTest, NewStoreRecoversTheInitialState) {
  EXPECT_EQ(Open(), "");
  const Recovered recovered = store_->Recover();
  EXPECT_EQ(recovered.checkpoint, InitialCheckpoint(chain_));
  EXPECT_TRUE(recovered.window.empty());
  EXPECT_FALSE(recovered.suspect);
  EXPECT_EQ(store_->ReadCommit(CommitIndex(0)), nullptr);
  EXPECT_EQ(store_->ReadCommit(CommitIndex(1)), nullptr);
}

TEST_F(StoreTest, RecoversMarksAndWindowAtEveryOffsetFromACheckpoint) {
  Open();
  for (int round = 1; round <= 70; ++round) {
    Grow(1);
    if (round % 17 == 0) Open();
    const Recovered recovered = store_->Recover();
    const Checkpoint expected = history_.Now();
    ASSERT_EQ(recovered.checkpoint, expected) << "round " << round;
    auto written = blocks_.lower_bound(StartOf(expected.state.floor + 1));
    ASSERT_EQ(recovered.window.size(), std::distance(written, blocks_.end()));
    for (const StoredBlock& block : recovered.window) {
      const bool delivered = std::ranges::binary_search(expected.delivered, block.ref);
      EXPECT_EQ(block.ref, written->first);
      EXPECT_EQ(block.parcel.payload.bytes.view(),
                delivered ? "" : written->second.payload.bytes.view());
      ++written;
    }
  }
  ExpectWhole();
}

TEST_F(StoreTest, KeepsNewestMessagesEvidenceAndSuspicionWhateverTheHorizon) {
  Open(1);
  Grow(1);
  const SignedPtr first = blocks_.begin()->second.message;
  BlockHeader header = *first->block();
  header.timestamp += std::chrono::seconds(1);
  const SignedPtr twin = SignBlock(chain_, header, {}, SignerOf(kOwner)).message;
  store_->Write({{.evidence = {{first, twin}}, .suspect = true}}, false);
  Grow(150);
  store_->Write({{.newest = {first}}}, false);
  Open(1);

  const Recovered recovered = store_->Recover();
  EXPECT_GT(recovered.extent.horizon, first->top.round);
  EXPECT_TRUE(recovered.suspect);
  ASSERT_EQ(recovered.evidence.size(), 1);
  EXPECT_EQ(recovered.evidence[0].second->digest, twin->digest);
  ASSERT_EQ(recovered.newest.size(), 4);
  EXPECT_EQ(recovered.newest[0]->digest, first->digest);
  EXPECT_EQ(recovered.newest[3]->top, history_.tips()[3]);
}

TEST_F(StoreTest, BlockWrittenTwiceCountsOnceAndKeepsItsPayload) {
  Open();
  Grow(5);
  const uint64_t bytes = store_->bytes();
  Open();
  const auto& [ref, parcel] = *blocks_.begin();
  store_->Write({{.blocks = {{ref, parcel}, {ref, {parcel.message}}}}}, false);
  EXPECT_EQ(store_->bytes(), bytes);
  ExpectWhole();
}

TEST_F(StoreTest, AnswersNamedBlocksFirstAndThenTheRangeLessWhatIsKnown) {
  Open();
  Grow(2);
  const std::vector<BlockRef> second = history_.tips();
  Grow(1, 0);
  const std::vector<BlockRef> third = history_.tips();
  Grow(1);
  const BlockRef absent{.round = Round(2)};
  const Fetched fetched =
      Ask({.id = 7,
           .references = {third[3], absent},
           .range = FetchRange{second[1], Round(3), {Round(3), Round(0), Round(2), Round(0)}}});
  EXPECT_EQ(fetched.id, 7);
  EXPECT_THAT(TopsOf(fetched), ElementsAre(third[3], second[1], second[3], third[1], third[2]));
  EXPECT_FALSE(fetched.next);
  for (const Parcel& parcel : fetched.parcels) EXPECT_NO_THROW(CheckPayload(parcel));
  EXPECT_TRUE(Ask({.range = FetchRange{third[0], Round(1)}}).parcels.empty());
}

TEST_F(StoreTest, PagesThroughARangeWithinTheLimitsOnReplies) {
  Open();
  Grow(300, 0);
  Grow(12, limits::kTransactionBytesMax);
  std::vector<BlockRef> received;
  int replies = 0;
  for (std::optional<BlockRef> from = StartOf(Round(0)); from; ++replies) {
    const Fetched fetched = Ask({.range = FetchRange{*from, history_.round()}});
    EXPECT_LE(fetched.parcels.size(), limits::kReplyBlocksMax);
    EXPECT_LE(SizeOf(Encode(fetched)), limits::kReplyBytesMax + 2 * limits::kTransactionBytesMax);
    std::ranges::copy(TopsOf(fetched), std::back_inserter(received));
    from = fetched.next;
  }
  EXPECT_EQ(replies, 4);
  std::vector<BlockRef> written;
  written.reserve(blocks_.size());
  for (const auto& [ref, parcel] : blocks_) written.push_back(ref);
  EXPECT_EQ(received, written);
}

TEST_F(StoreTest, SendsASkipOnceAndBoundsTheRowsThatItScans) {
  Open();
  const Round target(kReplyRowsMax + 10);
  const Parcel skip =
      SignSkip(chain_, {.anchor = chain_.Genesis(kOwner), .target = {target, ValidatorId(1)}},
               SignerOf(kOwner));
  Batch batch;
  for (Round round(1); round <= target; ++round) {
    batch.blocks.push_back({skip.message->At(round), skip});
  }
  store_->Write({batch}, false);

  const Fetched fetched =
      Ask({.references = {batch.blocks[5].ref}, .range = FetchRange{StartOf(Round(1)), target}});
  EXPECT_THAT(TopsOf(fetched), ElementsAre(skip.message->top));
  EXPECT_EQ(fetched.next, batch.blocks[kReplyRowsMax].ref);
}

TEST_F(StoreTest, AttestsTheNewestCheckpointsAndSendsTheOneAskedFor) {
  Open();
  Grow(200);
  Open();
  ASSERT_GT(checkpoints_.size(), limits::kAttestationsMax);
  std::vector<Attestation> newest;
  for (const Checkpoint& checkpoint : std::span(checkpoints_).last(limits::kAttestationsMax)) {
    newest.push_back({checkpoint.state.index, CheckpointDigest(checkpoint)});
  }
  const auto ask = [&](CommitIndex index) {
    return std::get<CheckpointOffer>(store_->Answer(CheckpointQuery{index}));
  };
  EXPECT_THAT(ask(CommitIndex(0)).attestations, ElementsAreArray(newest));
  EXPECT_FALSE(ask(CommitIndex(0)).checkpoint);
  EXPECT_EQ(ask(checkpoints_[0].state.index).checkpoint, checkpoints_[0]);
  EXPECT_FALSE(ask(checkpoints_[0].state.index + 1).checkpoint);
}

TEST_F(StoreTest, AdoptedCheckpointStartsTheLedgerAnew) {
  Open(1);
  store_->Acknowledge("left behind", CommitIndex(0));
  Grow(40);
  // The store takes ten more rounds in the same write as the checkpoint, and misses the rest.
  std::vector<Batch> batches;
  for (int i = 0; i < 100; ++i) {
    Batch batch = history_.NextRound(100);
    Remember(batch);
    if (i < 10) batches.push_back(std::move(batch));
  }
  const Checkpoint adopted = history_.Now();
  Batch joining{.adopted = adopted};
  for (const auto& [ref, parcel] : blocks_) joining.blocks.push_back({ref, parcel});
  batches.push_back(joining);
  store_->Write(batches, true);
  Open(1);

  EXPECT_EQ(store_->extent(), (Extent{adopted.state.floor, adopted.state.index + 1}));
  EXPECT_EQ(store_->last_commit(), adopted.state.index);
  EXPECT_EQ(store_->Recover().checkpoint, adopted);
  EXPECT_EQ(std::get<CheckpointOffer>(store_->Answer(CheckpointQuery{})).attestations.size(), 1);
  ExpectWhole();

  Grow(100);
  EXPECT_GT(store_->extent().first_commit, adopted.state.index + 1);
  EXPECT_EQ(store_->consumers().at(0).acknowledged, CommitIndex(0));
  ExpectWhole();
}

}  // namespace
}  // namespace bowhead
