// When a validator builds. With four validators and one leader, round r is led by validator r
// mod 4.
#include <gmock/gmock.h>

#include "tests/node/stage.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;

class Pacing : public testing::Test {
 protected:
  void Begin(const Parameters& parameters = {.leaders = 1}) {
    stage = std::make_unique<Stage>(parameters);
    stage->Start();
    stage->Greet();
  }
  void PushRound(int round, const std::vector<int>& authors = {1, 2, 3}) {
    for (const int author : authors) stage->Push(author, round);
  }

  std::unique_ptr<Stage> stage;
};

TEST_F(Pacing, BuildsOnAQuorumWithTheLeader) {
  Begin();
  stage->Push(1, 1);
  EXPECT_EQ(stage->round(), 1);
  stage->Push(2, 1);
  EXPECT_EQ(stage->round(), 2);
}

TEST_F(Pacing, WaitsOneTimeoutFromTheQuorumForTheLeader) {
  Begin();
  stage->Wait(100ms);
  PushRound(1, {2, 3});
  stage->Wait(249ms);
  EXPECT_EQ(stage->round(), 1);
  stage->Wait(1ms);
  EXPECT_EQ(stage->round(), 2);
  EXPECT_EQ(stage->replica().Status().counters.timeouts, 1);
}

TEST_F(Pacing, WaitsOnlyOnceForALeaderThatStaysSilent) {
  Begin();
  PushRound(1, {2, 3});
  stage->Wait(250ms);
  for (int round = 2; round < 12; ++round) {
    stage->Submit(round, {"work"});
    PushRound(round, {2, 3});
  }
  EXPECT_EQ(stage->round(), 12);
}

TEST_F(Pacing, DoesNotWaitForADisconnectedLeader) {
  Begin();
  stage->replica().OnLink(ValidatorId(1), false);
  PushRound(1, {2, 3});
  EXPECT_EQ(stage->round(), 2);
}

TEST_F(Pacing, OneValidatorAheadCannotRushItPastTheLeader) {
  Begin();
  PushRound(1, {2, 3});
  stage->Push(2, 2);
  EXPECT_EQ(stage->round(), 1);
  stage->Push(3, 2);
  EXPECT_GE(stage->round(), 2);
}

TEST_F(Pacing, WaitsForTheVoteThatCompletesACertificate) {
  Begin();
  PushRound(1);
  stage->Push(2, 2);
  stage->Push(3, 2, {0, 2, 3});
  EXPECT_EQ(stage->round(), 2);
  stage->Push(1, 2);
  EXPECT_EQ(stage->round(), 3);
}

TEST_F(Pacing, GivesLaterSlotsOnlyAShortWait) {
  Begin({.leaders = 2});
  PushRound(1, {1, 3});
  EXPECT_EQ(stage->round(), 1);
  stage->Wait(10ms);
  EXPECT_EQ(stage->round(), 2);
}

TEST_F(Pacing, ViewPaceWaitsOutEveryRound) {
  Begin({.pacemaker = PacemakerKind::kViewPace});
  stage->Wait(250ms);
  PushRound(1);
  stage->Wait(249ms);
  EXPECT_EQ(stage->round(), 1);
  stage->Wait(1ms);
  EXPECT_EQ(stage->round(), 2);
}

TEST_F(Pacing, IdlesUntilTheHeartbeatASubmissionOrAHigherBlock) {
  Begin();
  for (int round = 1; round <= 3; ++round) PushRound(round);
  ASSERT_EQ(stage->commits.size(), 1);
  stage->Wait(999ms);
  EXPECT_EQ(stage->round(), 3);
  stage->Wait(1ms);
  EXPECT_EQ(stage->round(), 4);

  PushRound(4);
  EXPECT_EQ(stage->round(), 4);
  stage->Push(1, 5);
  EXPECT_EQ(stage->round(), 5);

  PushRound(5, {2, 3});
  EXPECT_EQ(stage->round(), 5);
  stage->Submit(1, {"wake"});
  EXPECT_EQ(stage->round(), 6);
}

TEST_F(Pacing, CitesASlowValidatorLate) {
  Begin();
  PushRound(1, {1, 2});
  stage->Push(3, 1);
  stage->Push(1, 2, {0, 1, 2});
  stage->Push(2, 2, {0, 1, 2});
  EXPECT_THAT(stage->block(0, 3).message->block()->late,
              testing::ElementsAre(stage->block(3, 1).message->top));
}

TEST_F(Pacing, PushesToAnExposedAuthorOnlyWhenTheQuorumNeedsIt) {
  Begin();
  stage->Push(3, 1);
  stage->Receive(3, stage->Make(3, 1, {1, 2, 3}));
  PushRound(1, {1, 2});
  ASSERT_EQ(stage->round(), 2);
  EXPECT_FALSE(stage->TakeSent<Parcel>().back().first.Contains(ValidatorId(3)));

  stage->Push(1, 2);
  stage->Wait(250ms);
  stage->Push(3, 2);
  stage->Wait(250ms);
  ASSERT_EQ(stage->round(), 3);
  EXPECT_TRUE(stage->TakeSent<Parcel>().back().first.Contains(ValidatorId(3)));
}

TEST_F(Pacing, ACommitteeOfOneCommitsOnItsOwnBlocks) {
  Stage alone({}, 1);
  alone.Start();
  alone.Submit(7, {"a", "b"});
  ASSERT_EQ(alone.outcomes.size(), 1);
  EXPECT_EQ(alone.outcomes[0].ticket, 7);
  EXPECT_TRUE(alone.outcomes[0].place);
}

}  // namespace
}  // namespace bowhead
