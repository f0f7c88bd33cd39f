// A validator that has fallen behind: fetching, skipping and adopting a checkpoint.
#include <gmock/gmock.h>

#include "consensus/dag.h"
#include "tests/node/stage.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;

// The peers' blocks up to round `last`, built without validator 0.
std::vector<Parcel> MakeHistory(Stage& stage, int last) {
  std::vector<Parcel> parcels;
  for (int round = 1; round <= last; ++round) {
    for (const int author : {1, 2, 3}) parcels.push_back(stage.Make(author, round, {1, 2, 3}));
  }
  return parcels;
}

Fetched ReplyTo(const Fetch& fetch, const std::vector<Parcel>& history) {
  Fetched reply{.id = fetch.id};
  const FetchRange& range = fetch.range.value();
  for (const Parcel& parcel : history) {
    const BlockRef& ref = parcel.message->top;
    if (ref >= range.from && ref.round <= range.to) reply.parcels.push_back(parcel);
  }
  return reply;
}

// Answers range fetches until none is left, except those that go to `mute`.
void ServeRanges(Stage& stage, const std::vector<Parcel>& history, const AuthorSet& mute = {}) {
  for (auto sent = stage.TakeSent<Fetch>(); !sent.empty(); sent = stage.TakeSent<Fetch>()) {
    for (const auto& [to, fetch] : sent) {
      if (!(to & mute).empty() || !fetch.range) continue;
      stage.Receive((*to.begin()).value, ReplyTo(fetch, history));
    }
  }
}

void ReportAhead(Stage& stage, int peer, int frontier, int horizon = 0) {
  Report report = stage.BlankReport(peer);
  report.commit_index = CommitIndex(100 * frontier);
  report.frontier = Round(frontier);
  report.horizon = Round(horizon);
  stage.Receive(peer, report);
}

TEST(Repair, AsksTheCitingPeerAfterAGraceAndThenAnother) {
  Stage stage;
  stage.Start();
  stage.Greet();
  const BlockRef missing = stage.Make(1, 1).message->top;
  stage.Push(3, 1);
  stage.Push(3, 2);
  EXPECT_TRUE(stage.TakeSent<Fetch>().empty());
  stage.Wait(300ms);
  const auto fetches = stage.TakeSent<Fetch>();
  ASSERT_EQ(fetches.size(), 2);
  EXPECT_EQ(fetches[0].first, AuthorSet{ValidatorId(3)});
  EXPECT_EQ(fetches[1].first, AuthorSet{ValidatorId(1)});
  EXPECT_THAT(fetches[1].second.references, testing::ElementsAre(missing));
}

// Validators 5 and 6 are faulty. One gives validator 1 alone the certificate that commits round 7.
// The other gives it a block that cites an invented digest, which only that commit's floor excuses.
// Validator 1 builds on that block, and the quorum needs validator 1.
TEST(Repair, FetchesAllThatAPeerHoldsWhenItHasCommittedOnBlocksThatNobodyCites) {
  Stage stage({.leaders = 1, .interval = 3, .depth = 4}, 7);
  stage.Start();
  stage.Greet({1, 2, 3, 4, 5, 6});
  stage.Submit(1, {"work"});
  const auto push = [&](int round, const std::vector<int>& authors, const std::vector<int>& on) {
    for (const int author : authors) stage.Push(author, round, on);
    stage.Wait(2s);
  };
  for (int round = 1; round <= 7; ++round) push(round, {1, 2, 3, 4, 5, 6}, {0, 1, 2, 3, 4, 5, 6});
  const int64_t before = std::ssize(stage.commits);
  const BlockRef leader = stage.block(0, 7).message->top;
  push(8, {1, 2, 3, 4}, {0, 1, 2, 3, 4});
  push(8, {5, 6}, {1, 2, 3, 5, 6});
  push(9, {1, 2, 3}, {0, 1, 2, 3, 4});
  push(9, {4}, {2, 3, 4, 5, 6});
  ASSERT_EQ(stage.round(), 10);
  const Parcel deciding = stage.Make(5, 9, {0, 1, 2, 3, 4, 5});
  const Parcel poison = stage.Make(6, 9, {2, 3, 4, 5, 6}, {}, {{Round(3), ValidatorId(1), {1}}});
  push(10, {2, 3, 4}, {0, 1, 2, 3, 4});
  push(10, {1}, {0, 1, 2, 3, 6});
  stage.Receive(1, Fetched{.parcels = {poison}});
  stage.Wait(5s);
  ASSERT_EQ(stage.round(), 10);
  ASSERT_EQ(std::ssize(stage.commits), before + 1);

  stage.TakeSent<Fetch>();
  Report report = stage.BlankReport(1);
  report.commit_index = CommitIndex(before + 2);
  stage.Receive(1, report);
  stage.Wait(1500ms);
  ServeRanges(stage, {deciding, poison}, stage.chain().everyone() - AuthorSet{ValidatorId(1)});
  stage.Wait(2s);
  EXPECT_EQ(stage.commits.at(before + 1)->leader, leader);
  EXPECT_EQ(stage.round(), 11);
}

TEST(Pruning, IsAllowedOnlyUpToWhatAQuorumReports) {
  Stage stage;
  stage.Start();
  stage.Greet();
  auto commit_up_to = [&, next = 1](int last) mutable {
    for (; next <= last; ++next) {
      for (const int author : {1, 2, 3}) stage.Push(author, next, {1, 2, 3});
    }
  };
  Report report = stage.BlankReport(1);
  report.commit_index = CommitIndex(1000);
  stage.Receive(1, report);
  commit_up_to(8);
  ASSERT_FALSE(stage.commits.empty());
  EXPECT_EQ(stage.shared, CommitIndex(0));

  report = stage.BlankReport(2);
  report.commit_index = stage.commits[0]->index;
  report.commit_digest = stage.commits[0]->digest;
  stage.Receive(2, report);
  commit_up_to(12);
  EXPECT_EQ(stage.shared, CommitIndex(1));
}

TEST(CatchUp, EndsWithOneSkipThoughAPeerServesNothing) {
  Stage stage;
  const std::vector<Parcel> history = MakeHistory(stage, 200);
  stage.Start();
  for (const int peer : {1, 2, 3}) ReportAhead(stage, peer, peer == 1 ? 1'000'000 : 200);
  EXPECT_EQ(stage.replica().Status().phase, Phase::kCatchingUp);
  for (int i = 0; i < 2; ++i) {
    ServeRanges(stage, history, {ValidatorId(1)});
    stage.Wait(250ms);
  }
  const ReplicaStatus status = stage.replica().Status();
  EXPECT_EQ(status.phase, Phase::kRunning);
  EXPECT_EQ(status.counters.skips_sent, 1);
  EXPECT_GE(status.round, Round(190));
  EXPECT_EQ(stage.commits.front()->index, CommitIndex(1));
}

TEST(CatchUp, APeerThatPadsItsRepliesIsSoonLeftOut) {
  Stage stage;
  stage.Start();
  const std::vector<Parcel> history = MakeHistory(stage, 100);
  for (const int peer : {1, 2, 3}) ReportAhead(stage, peer, 100);
  int padded = 0;
  for (auto sent = stage.TakeSent<Fetch>(); !sent.empty(); sent = stage.TakeSent<Fetch>()) {
    for (const auto& [to, fetch] : sent) {
      ASSERT_TRUE(fetch.range);
      Fetched reply = ReplyTo(fetch, history);
      if (to.Contains(ValidatorId(1))) {
        ASSERT_LE(++padded, 2);
        reply.next = reply.parcels.at(1).message->top;
        reply.parcels.assign(limits::kReplyBlocksMax, Parcel(reply.parcels[0]));
      }
      stage.Receive((*to.begin()).value, reply);
    }
  }
  EXPECT_GT(padded, 0);
  EXPECT_GT(stage.replica().dag().highest(), Round(80));
}

TEST(Repair, AnInventedReferenceCostsOtherPeersNoRangeAndAUselessAnswerEarnsARest) {
  Stage stage;
  stage.Start();
  stage.Greet();
  const std::vector<Parcel> history = MakeHistory(stage, 10);
  for (const Parcel& block : history) stage.Receive(block.message->author().value, block);
  stage.Receive(3, stage.Make(3, 11, {0, 2, 3}, {}, {{Round(2), ValidatorId(1), {1}}}));
  auto sent = stage.TakeSent<Fetch>();
  ASSERT_EQ(sent.size(), 1);
  stage.Receive(3, Fetched{.id = sent[0].second.id,
                           .parcels = std::vector(limits::kReplyBlocksMax, history[0]),
                           .next = StartOf(Round(3))});
  stage.Wait(1s);
  sent = stage.TakeSent<Fetch>();
  ASSERT_FALSE(sent.empty());
  for (const auto& [to, fetch] : sent) {
    EXPECT_FALSE(to.Contains(ValidatorId(3)));
    EXPECT_FALSE(fetch.range);
  }
}

TEST(Repair, ASweepThatBringsNothingGoesOnOnlyAfterARest) {
  Stage stage;
  stage.Start();
  stage.Greet();
  const Parcel held = stage.Make(1, 1);
  stage.Receive(1, held);
  ReportAhead(stage, 3, 1);
  stage.Wait(250ms);
  auto sent = stage.TakeSent<Fetch>();
  ASSERT_EQ(sent.size(), 1);
  stage.Receive(3, Fetched{sent[0].second.id, std::vector(500, held), StartOf(Round(2))});
  stage.Wait(499ms);
  EXPECT_TRUE(stage.TakeSent<Fetch>().empty());
  stage.Wait(1ms);
  sent = stage.TakeSent<Fetch>();
  ASSERT_EQ(sent.size(), 1);
  EXPECT_EQ(sent[0].second.range.value().from, StartOf(Round(2)));
}

TEST(CatchUp, OnePeerCannotStartIt) {
  Stage stage;
  stage.Start();
  stage.Greet();
  ReportAhead(stage, 1, 1'000'000);
  EXPECT_EQ(stage.replica().Status().phase, Phase::kRunning);
}

TEST(Bootstrap, AdoptsOnlyWhatMoreThanFPeersAttest) {
  Stage stage;
  stage.Start();
  stage.Submit(1, {"in a block when the gap opens"});
  stage.Greet();
  for (const int peer : {1, 2, 3}) ReportAhead(stage, peer, 5000, 4000);
  stage.Wait(500ms);
  ASSERT_FALSE(stage.TakeSent<CheckpointQuery>().empty());

  const auto offer_at = [&](int round) {
    Checkpoint checkpoint = InitialCheckpoint(stage.chain());
    checkpoint.state.index = CommitIndex(round);
    checkpoint.state.leader.round = Round(round);
    checkpoint.state.floor = FloorUnder(stage.chain(), Round(round));
    return CheckpointOffer{{{CommitIndex(round), CheckpointDigest(checkpoint)}}, checkpoint};
  };
  stage.Receive(1, offer_at(4999));
  stage.Receive(1, offer_at(4999));
  stage.Receive(2, offer_at(4900));
  stage.Receive(3, offer_at(4900));
  EXPECT_EQ(stage.replica().Status().state.index, CommitIndex(0));
  stage.Receive(2, offer_at(4900));
  EXPECT_EQ(stage.replica().Status().extent.first_commit, CommitIndex(4901));
  ASSERT_EQ(stage.outcomes.size(), 1);
  EXPECT_FALSE(stage.outcomes[0].place);
}

}  // namespace
}  // namespace bowhead
