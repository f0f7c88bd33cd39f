#include <fmt/format.h>

#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// For each commit, its transactions: the names of its blocks.
std::vector<std::string> Contents(const Ledger& ledger) {
  std::vector<std::string> contents;
  for (const CommitPtr& commit : ledger.commits) {
    std::vector<std::string> names;
    names.reserve(commit->blocks.size());
    for (const DeliveredBlock& block : commit->blocks) names.push_back(Unpack(block.payload).at(0));
    contents.push_back(fmt::format("{}", fmt::join(names, " ")));
  }
  return contents;
}

std::vector<std::string> LedgerOf(const Parameters& parameters, std::string_view text) {
  const TestChain chain(4, parameters);
  Ledger ledger(chain);
  ledger.Take(TestDag(chain, text));
  return Contents(ledger);
}

TEST(Sequencer, ACommitIsTheLeadersNewHistoryByRoundAndAuthor) {
  EXPECT_THAT(LedgerOf({}, "dcba | dcba | * | * | *"),
              ElementsAre("b1", "a1 c1 d1 c2", "a2 b2 d2 d3"));
  EXPECT_THAT(LedgerOf({.leaders = 2}, "* | * | * | *"), ElementsAre("b1", "c1", "a1 d1 c2", "d2"));
}

TEST(Sequencer, TwinsAreBothDeliveredInTheOrderOfTheirDigests) {
  EXPECT_THAT(LedgerOf({}, "a' * | abc:-a d:a'bc | * | * | *"),
              ElementsAre("b1", "c1 d1 c2", "a1 a1' a2 b2 d2 d3"));
}

TEST(Sequencer, ASkippedSlotTakesNoIndexAndAnUndecidedOneHoldsUpTheRest) {
  EXPECT_THAT(LedgerOf({}, "* | b acd:-b | * | *"), ElementsAre("a1 c1 d1 c2"));
  EXPECT_THAT(LedgerOf({}, "* | ab cd:-b | * | * | *"), ElementsAre());
}

TEST(Sequencer, ALateReferenceDeliversABlockAndItsHistory) {
  EXPECT_THAT(LedgerOf({}, "* | a bcd:-a | bcd:-a | bcd | bcd"),
              ElementsAre("b1", "c1 d1 c2", "b2 d2 d3"));
  EXPECT_THAT(LedgerOf({}, "* | a bcd:-a | bc:-a d:-a+a2 | bcd | bcd"),
              ElementsAre("b1", "c1 d1 c2", "a1 a2 b2 d2 d3"));
}

TEST(Sequencer, TheFloorFollowsThePreviousLeaderAndCutsOffDelivery) {
  const TestChain chain(4, {.leaders = 4, .depth = 4});
  // Nobody builds on a's chain until round 10.
  TestDag blocks(chain, "*");
  blocks.Add("a bcd:-a", 8).Add("*", 3);
  Ledger ledger(chain);
  ledger.Take(blocks);

  Round previous;
  for (const CommitPtr& commit : ledger.commits) {
    EXPECT_EQ(commit->floor, std::max(Round(0), previous - 4));
    previous = commit->leader.round;
  }
  EXPECT_THAT(Contents(ledger), Contains(HasSubstr("a6 a7 a8 a9")));
  EXPECT_THAT(Contents(ledger), Not(Contains(HasSubstr("a5"))));
  EXPECT_EQ(ledger.dag.lowest(), Round(7));
  EXPECT_EQ(ledger.dag.size(), 4 * 6);
  EXPECT_TRUE(ledger.dag.Satisfies({Round(6), kA, Digest{}}));
  EXPECT_FALSE(ledger.dag.Satisfies({Round(7), kA, Digest{}}));
}

TEST(Sequencer, APayloadLeavesMemoryOnDelivery) {
  const TestChain chain;
  const TestDag blocks(chain, "* | * | *");
  Ledger ledger(chain);
  ledger.Take(blocks);
  EXPECT_TRUE(ledger.dag.Find(blocks.Ref("b1"))->payload.bytes.empty());
  EXPECT_FALSE(ledger.dag.Find(blocks.Ref("a1"))->payload.bytes.empty());
}

TEST(Sequencer, TheTimestampIsTheLowerMedianOfTheParentsAndNeverFalls) {
  const TestChain chain;
  Ledger ledger(chain);
  const std::vector<std::vector<int>> seconds{{40, 10, 9000, 20}, {1, 2, 3, 4}, {70, 60, 50, 0},
                                              {0, 0, 0, 0},       {0, 0, 0, 0}, {0, 0, 0, 0}};
  std::vector<BlockRef> below;
  for (const ValidatorId id : chain.everyone()) below.push_back(chain.Genesis(id));
  for (const std::vector<int>& round : seconds) {
    const std::vector<BlockRef> parents = std::exchange(below, {});
    for (const ValidatorId id : chain.everyone()) {
      const WallTime time{std::chrono::seconds(round[id.value])};
      below.push_back(
          InsertBlock(ledger.dag, chain.Block({parents[0].round + 1, id, time, parents})).ref);
    }
  }
  ledger.Drain();
  std::vector<int64_t> times;
  times.reserve(ledger.commits.size());
  for (const CommitPtr& commit : ledger.commits) {
    times.push_back(commit->timestamp.time_since_epoch() / std::chrono::seconds(1));
  }
  EXPECT_THAT(times, ElementsAre(0, 20, 20, 50));
}

TEST(Sequencer, EachDigestCoversItsCommitAndAllBefore) {
  const TestChain chain;
  Ledger ledger(chain);
  ledger.Take(TestDag(chain).Add("*", 8));
  ASSERT_EQ(ledger.commits.size(), 6);
  Digest previous = chain.id();
  CommitIndex index;
  for (const CommitPtr& commit : ledger.commits) {
    EXPECT_EQ(commit->index, ++index);
    EXPECT_EQ(commit->digest, CommitDigest(previous, *commit));
    std::vector<Commit> altered(3, *commit);
    ++altered[0].index;
    altered[1].timestamp += std::chrono::milliseconds(1);
    altered[2].blocks.front().ref.digest[0] ^= 1;
    for (const Commit& other : altered) EXPECT_NE(CommitDigest(previous, other), commit->digest);
    EXPECT_NE(CommitDigest(Digest{}, *commit), commit->digest);
    previous = commit->digest;
  }
}

TEST(Sequencer, AValidatorThatAdoptsACheckpointJoinsTheSameLedger) {
  const TestChain chain(4, {.depth = 8});
  TestDag blocks(chain, "* | * | * | *");
  Ledger behind(chain);
  behind.Take(blocks);
  Ledger ahead(chain);
  ahead.Take(blocks.Add("*", 40));

  const auto kept = std::ranges::find_if(
      ahead.decisions, [](const Decision& decision) { return decision.checkpoint.has_value(); });
  ASSERT_NE(kept, ahead.decisions.end());
  behind.sequencer.Adopt(*kept->checkpoint);
  behind.Take(blocks);
  EXPECT_EQ(behind.commits.at(2)->index, kept->commit->index + 1);
  EXPECT_TRUE(behind.sequencer.state() == ahead.sequencer.state());
}

}  // namespace
}  // namespace bowhead
