// Members that try to fill, stall or mislead a correct validator.
#include "tests/sim/runs.h"

namespace bowhead::sim {
namespace {

class Flood : public testing::TestWithParam<std::tuple<std::string, int>> {};

// The storage checker holds both runs to the documented bound.
TEST_P(Flood, CommitsGoOnAndATenTimesLongerRunHoldsNoMore) {
  Scenario scenario = Small({}, std::get<int>(GetParam()));
  scenario.adversary = std::get<std::string>(GetParam());
  scenario.intensity = 15;
  scenario.parameters.depth = 9;
  scenario.duration = 300ms;
  const Result brief = Passing(scenario);
  scenario.duration *= 10;
  const Result lengthy = Passing(scenario);
  EXPECT_GT(lengthy.commits, 3 * brief.commits);
  EXPECT_LE(lengthy.blocks_held_max, 2 * brief.blocks_held_max);
}

INSTANTIATE_TEST_SUITE_P(, Flood,
                         testing::Combine(testing::Values("twin-flood", "doubling",
                                                          "split-then-silent", "far-future"),
                                          testing::Values(4, 7, 10)));

TEST(Novelty, WithTheBudgetLiftedDoublingBreaksTheBound) {
  Scenario scenario = Small({}, 7);
  scenario.adversary = "doubling";
  scenario.duration = 600ms;
  EXPECT_GT(Passing(scenario).paths[Path::kDeferral], 0);
  scenario.unlimited_novelty = true;
  EXPECT_THAT(Simulate(scenario).violation,
              testing::Optional(testing::HasSubstr("over the bound")));
}

TEST(Novelty, ATwinThatACorrectBlockCitesIsFetchedAmidThousands) {
  Scenario scenario = Small();
  scenario.adversary = "twin-flood";
  scenario.intensity = 2000;
  scenario.duration = 300ms;
  // Validators 0 and 1 can go on only on the flooder's blocks, and each has another twin.
  scenario.faults = {{.kind = Kind::kFreeze, .validators = Ids({2}), .from = 60ms, .until = 700ms}};
  const Result result = Passing(scenario);
  EXPECT_GT(result.paths[Path::kTwinDelivered], 0);
  EXPECT_LT(result.blocks_held_max, 200);
}

TEST(Novelty, ADifferentSkipToEachPeerAfterLongSilenceStallsNobodyForGood) {
  Scenario scenario = Small();
  scenario.parameters.depth = 256;
  scenario.adversary = "split-skip";
  scenario.duration = 16s;
  const Result result = Passing(scenario);
  EXPECT_GT(result.paths[Path::kTwinDelivered], 200);
  EXPECT_GT(result.round, Round(500));
}

TEST(CatchUp, ALiarNeitherHoldsItUpNorPlantsACheckpoint) {
  Scenario scenario = Small({}, 7);
  scenario.adversary = "liar";
  scenario.corrupt = Ids({1});
  scenario.duration = 4s;
  scenario.faults = {{.kind = Kind::kCrash, .validators = Ids({0}), .from = 100ms, .until = 3s}};
  Paths paths = PathsOver(3, scenario);
  EXPECT_EQ(paths[Path::kBootstrap], 0);
  EXPECT_EQ(paths[Path::kSkipSent], 3);
  scenario.retain = {1};
  paths = PathsOver(3, scenario);
  EXPECT_EQ(paths[Path::kBootstrap], 3);
}

TEST(CatchUp, FetchesEachMissedBlockAboutOnce) {
  Scenario scenario = Small();
  scenario.parameters.depth = 256;
  scenario.parameters.timeout = 250ms;
  scenario.duration = 60s;
  scenario.load = 50;
  scenario.faults = {{.kind = Kind::kCrash, .validators = Ids({0}), .until = 60s}};
  const Result result = Passing(scenario);
  const int64_t missed = 3 * result.round.value;
  EXPECT_GT(missed, 6 * limits::kReplyBlocksMax);
  EXPECT_LT(result.paths[Path::kBlockFetched], missed + 4 * limits::kReplyBlocksMax);
}

// The first outage lengthens the stretches, so that one of the second spans the adopted floor.
TEST(CatchUp, GoesOnAboveACheckpointThatIsAdoptedMidway) {
  const Scenario scenario{.parameters = {.depth = 64},
                          .duration = 40s,
                          .load = 20,
                          .retain = {1},
                          .faults = {{Kind::kPartition, Ids({3}), 2s, 6500ms},
                                     {Kind::kPartition, Ids({3}), 8s, 15500ms},
                                     {Kind::kCrash, Ids({0}), 15500ms}}};
  EXPECT_EQ(Passing(scenario).paths[Path::kBootstrap], 1);
}

// The network's checker refuses any message over the limit.
TEST(CatchUp, GoesOverBlocksOfTheLargestSize) {
  Scenario scenario = Small();
  scenario.transaction_bytes = limits::kTransactionBytesMax;
  scenario.load = 400;
  scenario.duration = 1s;
  scenario.faults = {
      {.kind = Kind::kCrash, .validators = Ids({0}), .from = 50ms, .until = 1500ms},
      {.kind = Kind::kPartition, .validators = Ids({1}), .from = 50ms, .until = 700ms}};
  const Result result = Passing(scenario);
  EXPECT_GT(result.paths[Path::kCatchUp], 0);
  EXPECT_GT(result.message_bytes_max, limits::kReplyBytesMax);
}

}  // namespace
}  // namespace bowhead::sim
