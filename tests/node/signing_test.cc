// What keeps a validator from signing twice, and from serving a forked ledger.
#include <gmock/gmock.h>

#include "tests/node/stage.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Handshake, SignsNothingBeforeAQuorumAndAGrace) {
  Stage stage;
  stage.Start();
  stage.Greet({1});
  stage.Wait(10s);
  EXPECT_EQ(stage.round(), 0);
  EXPECT_THAT(stage.log, HasSubstr("waiting for validators 2, 3"));
  stage.Greet({2});
  EXPECT_EQ(stage.round(), 0);
  stage.Wait(250ms);
  EXPECT_EQ(stage.round(), 1);
}

TEST(Handshake, ARestoredStoreWaitsForAllEvenAcrossARestart) {
  Stage stage;
  stage.Start({.restored = true});
  stage.Start();
  stage.Greet({1, 2});
  stage.Wait(10s);
  EXPECT_EQ(stage.round(), 0);
  EXPECT_THAT(stage.log, HasSubstr("--without"));
  stage.Greet({3});
  EXPECT_EQ(stage.round(), 1);
}

TEST(Handshake, DoesWithoutThePeersThatTheOperatorNames) {
  Stage stage;
  stage.Start({.restored = true, .without = {ValidatorId(3)}});
  stage.Greet({1, 2});
  stage.Wait(250ms);
  EXPECT_EQ(stage.round(), 1);
}

TEST(Handshake, AStoreBehindTheRecordBesideTheKeyCountsAsRestored) {
  Stage stage;
  stage.Start({.signed_round = Round(5)});
  stage.Greet({1, 2});
  stage.Wait(10s);
  EXPECT_EQ(stage.replica().Status().waiting_for, AuthorSet{ValidatorId(3)});
}

TEST(Handshake, GoesOnFromWhatAPeerHasSeen) {
  Stage stage;
  const Parcel lost = stage.Make(0, 1, {}, Pack({"lost"}));
  stage.Start();
  Report report = stage.BlankReport(1);
  report.yours = lost.message;
  stage.Receive(1, report);
  stage.Greet({2, 3});
  EXPECT_TRUE(stage.TakeSent<Parcel>().empty());
  const auto fetches = stage.TakeSent<Fetch>();
  ASSERT_EQ(fetches.size(), 1);
  EXPECT_THAT(fetches[0].second.references, testing::ElementsAre(lost.message->top));

  stage.Receive(1, Fetched{fetches[0].second.id, {lost}});
  stage.Push(1, 1);
  stage.Push(2, 1);
  EXPECT_EQ(stage.block(0, 2).message->block()->parents[0], lost.message->top);
}

TEST(Handshake, ACommitteeOfOneRefusesARestoredStore) {
  Stage stage({}, 1);
  stage.Start({.restored = true});
  EXPECT_THAT(stage.halt, HasSubstr("committee of one"));
  EXPECT_EQ(stage.round(), 0);
}

TEST(OwnKey, AForeignTwinStopsTheNode) {
  Stage stage;
  stage.Start();
  stage.Greet();
  stage.Receive(1, Fetched{.parcels = {stage.block(0, 1)}});
  EXPECT_EQ(stage.halt, "");
  stage.Receive(1, Fetched{.parcels = {stage.Make(0, 1, {}, Pack({"foreign"}))}});
  EXPECT_THAT(stage.halt, HasSubstr("not by this process"));
}

TEST(OwnKey, AHigherBlockInAReportStopsTheNode) {
  Stage stage;
  stage.Start();
  stage.Greet();
  stage.Make(1, 1);
  stage.Make(2, 1);
  Report report = stage.BlankReport(1);
  report.yours = stage.Make(0, 2).message;
  stage.Receive(1, report);
  EXPECT_THAT(stage.halt, HasSubstr("not by this process"));
}

TEST(LedgerWatch, StopsOnlyWhenMoreThanFPeersDiffer) {
  Stage stage({.leaders = 1});
  stage.Start();
  stage.Greet();
  const auto claim_other_digest = [&](int peer) {
    Report report = stage.BlankReport(peer);
    report.commit_index = CommitIndex(1);
    stage.Receive(peer, report);
  };
  claim_other_digest(1);
  for (int round = 1; round <= 3; ++round) {
    for (const int author : {1, 2, 3}) stage.Push(author, round);
  }
  EXPECT_THAT(stage.log, HasSubstr("validator 1 reports another digest for commit 1"));
  EXPECT_EQ(stage.halt, "");
  claim_other_digest(2);
  EXPECT_THAT(stage.halt, HasSubstr("differs from that of validators 1, 2"));
}

}  // namespace
}  // namespace bowhead
