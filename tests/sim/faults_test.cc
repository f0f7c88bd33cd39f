// Faults that similar systems have shipped, under every rule.
#include "tests/sim/runs.h"

namespace bowhead::sim {
namespace {

TEST_P(EveryRule, BlocksThatArriveAroundTheFloorGiveOneLedger) {
  const int wave = ChainOf(scenario_).rule().wave;
  scenario_.parameters.interval = wave;
  scenario_.parameters.depth = wave + 1;
  Corrupt("withhold");
  scenario_.faults = {{.kind = Kind::kReorder, .validators = Ids({0}), .until = 2s, .by = 200ms}};
  const Paths paths = PathsOver(4, scenario_);
  EXPECT_GT(paths[Path::kDeliveryAtFloor], 0);
  EXPECT_GT(paths[Path::kReproposal], 0);
}

TEST_P(EveryRule, TwinLeadersAndSideBranchesAreDeliveredAlikeAndOnce) {
  const bool twins = Corrupt("equivocate");
  const Paths paths = PathsOver(6, scenario_);
  EXPECT_EQ(paths[Path::kTwinLeader] > 0, twins);
  EXPECT_EQ(paths[Path::kTwinDelivered] > 0, twins);
}

TEST_P(EveryRule, AValidatorThatCannotSendForLongerThanDepthLosesNoTransaction) {
  scenario_.faults = {
      {.kind = Kind::kMute, .validators = Ids({0}), .from = 200ms, .until = 1500ms}};
  const Paths paths = PathsOver(2, scenario_);
  EXPECT_GT(paths[Path::kReproposal], 0);
  EXPECT_EQ(paths[Path::kUnknownOutcome], 0);
}

TEST_P(EveryRule, PowerLossOnOneOrAllUndoesNoReceiptAndMakesNoTwin) {
  scenario_.disk = 10ms;
  for (Duration from = 200ms; from < 2s; from += 217ms) {
    const AuthorSet struck = scenario_.faults.size() % 2 == 0 ? Everyone() : Ids({0});
    scenario_.faults.push_back(
        {.kind = Kind::kPowerLoss, .validators = struck, .from = from, .until = from + 20ms});
  }
  const Paths paths = PathsOver(4, scenario_);
  EXPECT_GT(paths[Path::kWriteLost], 0);
  EXPECT_EQ(paths[Path::kExposure], 0);
}

TEST_P(EveryRule, AFailedWriteStopsTheNodeAndItRestartsCleanly) {
  scenario_.faults = {
      {.kind = Kind::kFailWrites, .validators = Ids({0}), .from = 300ms, .until = 600ms},
      {.kind = Kind::kFailWrites, .validators = Everyone(), .from = 1s, .until = 1200ms}};
  const Paths paths = PathsOver(3, scenario_);
  EXPECT_GT(paths[Path::kWriteFailed], 3);
  EXPECT_EQ(paths[Path::kExposure], 0);
}

TEST_P(EveryRule, BurstsAndWithheldVotesLeaveNoRoundUnbuilt) {
  Corrupt("rush");
  scenario_.parameters.depth = 64;
  scenario_.faults = {
      {.kind = Kind::kAsynchrony, .validators = Ids({0}), .until = 2s, .by = 150ms}};
  const Paths paths = PathsOver(4, scenario_);
  EXPECT_GT(paths[Path::kRoundsBuiltAtOnce], 0);
  EXPECT_EQ(paths[Path::kSkipSent], 0);
}

// Validator 0 alone gets the chain, some 40 rounds of it. Fetched one by one, its blocks would take
// as many round trips at each other validator.
TEST_P(EveryRule, ALongChainThatOnePeerHoldsSpreadsInAFewFetches) {
  scenario_.parameters.depth = 128;
  scenario_.jitter = {};
  if (!Corrupt("hoard")) {
    scenario_.faults = {
        {.kind = Kind::kMute, .validators = Ids({2}), .until = 500ms, .peers = Ids({0})},
        {.kind = Kind::kMute, .validators = Ids({2}), .peers = Ids({1})},
        {.kind = Kind::kPartition, .validators = Ids({1}), .from = 500ms, .until = 620ms},
        {.kind = Kind::kCrash, .validators = Ids({2}), .from = 600ms}};
  }
  const int64_t fetches = Passing(scenario_).paths[Path::kFetch];
  EXPECT_GT(fetches, 0);
  EXPECT_LE(fetches, 4 * scenario_.validators);
}

TEST_P(EveryRule, ClocksAnHourOffThatStepBackAcrossARestartStallNothing) {
  scenario_.faults = {
      {.kind = Kind::kClockAhead, .validators = Everyone() - Ids({0}), .until = 1s, .by = 1h},
      {.kind = Kind::kClockBehind, .validators = Ids({0}), .by = 1h},
      {.kind = Kind::kCrash, .validators = Everyone(), .from = 1s, .until = 1050ms}};
  EXPECT_GT(Passing(scenario_).round, Round(50));
}

TEST_P(EveryRule, AWipedOrOldStoreRejoinsWithoutATwin) {
  for (const Kind kind : {Kind::kWipe, Kind::kOldCopy}) {
    scenario_.faults = {
        {.kind = kind, .validators = Ids({0}), .from = 1s, .until = 1100ms, .by = 500ms},
        {.kind = Kind::kCrash, .validators = Ids({1}), .from = 1900ms}};
    const Paths paths = PathsOver(2, scenario_);
    EXPECT_EQ(paths[Path::kRestart], 2);
    EXPECT_EQ(paths[Path::kExposure], 0);
  }
}

TEST_P(EveryRule, ALateJoinerReplaysAHistoryWithUndeliveredBlocksAndSkipsOnce) {
  scenario_.duration = 4s;
  scenario_.faults = {
      {.kind = Kind::kCrash, .validators = Ids({0}), .from = 1s, .until = 3500ms},
      {.kind = Kind::kMute, .validators = Ids({1}), .from = 100ms, .until = 700ms},
      {.kind = Kind::kWipe, .validators = Ids({0}), .from = 1100ms, .until = 1200ms}};
  const Paths paths = Passing(scenario_).paths;
  EXPECT_GT(paths[Path::kReproposal], 0);
  EXPECT_GT(paths[Path::kCatchUp], 0);
  EXPECT_EQ(paths[Path::kBootstrap], 0);
  EXPECT_EQ(paths[Path::kSkipSent], 1);
}

TEST_P(EveryRule, ANodeKilledAgainAndAgainWhileRepliesComeLateConverges) {
  scenario_.duration = 6s;
  scenario_.faults = {{.kind = Kind::kCrash, .validators = Ids({0}), .from = 100ms, .until = 3s},
                      {.kind = Kind::kSlow, .validators = Ids({0}), .until = 6s, .by = 50ms}};
  for (Duration from = 3500ms; from < 6s; from += 500ms) {
    scenario_.faults.push_back(
        {.kind = Kind::kPowerLoss, .validators = Ids({0}), .from = from, .until = from + 10ms});
  }
  const Result result = Passing(scenario_);
  EXPECT_GT(result.paths[Path::kCatchUp], 5);
  EXPECT_LT(result.blocks_held_max, 3 * scenario_.parameters.depth * scenario_.validators);
}

// Its blocks are delivered while it hears nothing, and it then starts above them.
TEST_P(EveryRule, ANodeThatBootstrapsPastItsOwnBlocksProposesNothingAgain) {
  scenario_.duration = 5s;
  scenario_.load = 400;
  scenario_.retain = {1};
  scenario_.faults = {
      {.kind = Kind::kPartition, .validators = Ids({0}), .from = 300ms, .until = 4500ms}};
  const Paths paths = PathsOver(2, scenario_);
  EXPECT_EQ(paths[Path::kBootstrap], 2);
  EXPECT_GT(paths[Path::kUnknownOutcome], 0);
}

TEST_P(EveryRule, BadSkipsChangeNoVerdict) {
  const bool skips = Corrupt("bad-skip");
  const Paths paths = PathsOver(4, scenario_);
  EXPECT_EQ(paths[Path::kExposure] > 0, skips);
}

TEST_P(EveryRule, ACrashAtAnyOffsetAroundAScheduleChangeKeepsTheSchedule) {
  scenario_.parameters.interval = 10;
  scenario_.parameters.timeout = 20ms;
  scenario_.duration = 5s;
  // Leaders that fall silent in turn make windows fail, so the back-off is often above zero.
  for (int turn = 0; turn < 20; ++turn) {
    const Duration from = turn * 250ms;
    scenario_.faults.push_back({Kind::kMute, Ids({1 + turn % 2}), from, from + 200ms});
    const Duration crash = from + 100ms + turn * 7ms;
    scenario_.faults.push_back({Kind::kCrash, Everyone(), crash, crash + 1ms});
  }
  const Paths paths = PathsOver(12, scenario_);
  EXPECT_GT(paths[Path::kScheduleChange], 20);
  EXPECT_GT(paths[Path::kResumeAtAnchor], 0);
}

TEST_P(EveryRule, ARotationThatShrinksUnderAllLeadersGivesNobodyTwoSlots) {
  scenario_.parameters.leaders = scenario_.validators;
  scenario_.faults = {{.kind = Kind::kFreeze, .validators = Ids({0}), .from = 300ms}};
  const Result result = Passing(scenario_);
  EXPECT_GT(result.paths[Path::kRotationShrunk], 0);
  EXPECT_EQ(result.overall.leaders, scenario_.validators - 1);
}

TEST_P(EveryRule, WithoutAnAdversaryNothingIsDeferredInCatchUpOrAfterAPartition) {
  scenario_.duration = 3s;
  scenario_.faults = {
      {.kind = Kind::kCrash, .validators = Ids({0}), .from = 100ms, .until = 1200ms},
      {.kind = Kind::kPartition, .validators = Ids({1, 2}), .from = 2s, .until = 2500ms}};
  const Paths paths = Passing(scenario_).paths;
  EXPECT_GT(paths[Path::kCatchUp], 0);
  EXPECT_EQ(paths[Path::kDeferral], 0);
}

TEST_P(EveryRule, CommitsInTheDelaysThatItsRulePromises) {
  scenario_.jitter = scenario_.disk = {};
  scenario_.duration = 4s;
  scenario_.load = 2000;
  scenario_.periods = {{"settled"}};
  const int delays = ChainOf(scenario_).rule().Delays();
  const Measures settled = Passing(scenario_).periods.at(0);
  EXPECT_EQ(settled.leaders, scenario_.validators);
  EXPECT_EQ(settled.leader.p99, delays * 10ms);
  EXPECT_LE(settled.commit.p50, delays * 10ms + 6ms);
}

INSTANTIATE_TEST_SUITE_P(
    , EveryRule,
    testing::Values(Small(), Small({.rule = "mahi-mahi"}), Small({.rule = "mahi-mahi", .wave = 5}),
                    Small({.rule = "odontoceti"}, 6), Small({.rule = "orcaella"}, 6),
                    Small({.rule = "nemo-nemo"}, 3), Small({.rule = "finwhale"}),
                    Small({.rule = "hydrozoan"}), Small({.rule = "optimal-hydrozoan"})),
    [](const testing::TestParamInfo<Scenario>& info) {
      std::string name = info.param.parameters.faults.rule;
      std::ranges::replace(name, '-', '_');
      return name + (info.param.parameters.faults.wave ? "_5" : "");
    });

}  // namespace
}  // namespace bowhead::sim
