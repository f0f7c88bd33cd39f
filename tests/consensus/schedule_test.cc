#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "consensus/barnacle.h"
#include "consensus/reputation.h"
#include "inspect/dag_file.h"
#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

// The leaders of a round's decided slots, as letters.
std::string LeadersOf(const Ledger& ledger, int round) {
  std::string leaders;
  for (const Decision& decision : ledger.decisions) {
    const Slot& slot = decision.verdict.slot;
    if (slot.round == Round(round)) leaders += static_cast<char>('a' + slot.leader.value);
  }
  return leaders;
}

std::pair<int, int> Adjusted(DirectCommits seen, int leaders, int backoff, int leaders_max = 100) {
  Schedule schedule{.leaders = leaders, .backoff = backoff};
  AdjustLeaders(seen, 96, leaders_max, schedule);
  return {schedule.leaders, schedule.backoff};
}

TEST(Barnacle, AHealthyWindowAddsALeaderAndResetsTheBackoff) {
  EXPECT_THAT(Adjusted({96, 100}, 10, 3), Pair(11, 0));
  EXPECT_THAT(Adjusted({7, 5}, 1, 0), Pair(2, 0));
  EXPECT_THAT(Adjusted({100, 100}, 10, 1, 10), Pair(10, 0));
}

TEST(Barnacle, EachUnhealthyWindowDoublesTheDecrease) {
  EXPECT_THAT(Adjusted({95, 100}, 10, 0), Pair(9, 1));
  EXPECT_THAT(Adjusted({23, 24}, 9, 1), Pair(7, 2));
  EXPECT_THAT(Adjusted({0, 100}, 7, 2), Pair(3, 3));
  EXPECT_THAT(Adjusted({0, 100}, 3, 3), Pair(1, 4));
  EXPECT_THAT(Adjusted({0, 100}, 128, 127, 128), Pair(1, 7));
}

TEST(Barnacle, OnlyDirectCommitsWithinTheAnchorsHistoryAreObserved) {
  const auto count = [](const char* rule, const char* text) {
    const TestChain chain(4, {.faults = {rule}});
    const TestDag blocks(chain, text);
    Dag dag(chain);
    blocks.InsertInto(dag);
    std::vector<Slot> slots;
    for (Round round(1); round <= Round(5); ++round) slots.push_back({round, kB});
    const Cone history(dag, *dag.Find(blocks.Ref("a5")), Round(1));
    return CountDirectCommits(dag, chain.rule(), history, Round(5), slots);
  };
  EXPECT_THAT(count("mysticeti", "* | * | * | * | * | * | *"), FieldsAre(2, 2));
  EXPECT_THAT(count("finwhale", "* | * | * | * | *"), FieldsAre(3, 2));
  EXPECT_THAT(count("mysticeti", "* | ab cd:-b | * | * | *"), FieldsAre(1, 2));
  // b2 has three certificates, and d4 is one of them.
  EXPECT_THAT(count("mysticeti", "* | * | abc d:-b | abd:abc c:bd | a"), FieldsAre(2, 2));
  EXPECT_THAT(count("mysticeti", "* | * | abc d:-b | abd:abc c:bd | a:-d+d4"), FieldsAre(1, 2));
}

TEST(Barnacle, GivesTheCountsOfTheCaseFiles) {
  const char* folder = std::getenv("BOWHEAD_BARNACLE_CASES");
  if (folder == nullptr) GTEST_SKIP() << "BOWHEAD_BARNACLE_CASES names no folder of cases";
  int cases = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".json") continue;
    SCOPED_TRACE(file.path());
    ++cases;
    const auto given = nlohmann::json::parse(std::ifstream(file.path()));
    const auto number = [&](const char* key) { return given.at(key).get<int>(); };
    Window window = ParseWindow(given.dump());
    Dag dag(window.faults.n, window.lowest);
    InsertBlocks(window, dag);
    std::map<std::string, BlockRef> refs;
    for (const auto& round : window.rounds) {
      for (const WindowBlock& block : round) refs[block.Id()] = block.ref;
    }
    const BlockRef anchor = refs.at(given.at("anchor").get<std::string>());
    const Round first = anchor.round - number("interval");
    std::erase_if(window.slots, [&](const Slot& slot) {
      return slot.round < first || slot.round > anchor.round;
    });

    const DirectCommits seen =
        CountDirectCommits(dag, window.rule->make(window.faults),
                           Cone(dag, *dag.Find(anchor), first), anchor.round, window.slots);
    EXPECT_THAT(seen, FieldsAre(number("observed"), number("expected")));
    ASSERT_EQ(given.at("threshold").dump(), R"({"den":100,"num":96})");
    EXPECT_THAT(Adjusted(seen, number("count"), number("backoff"), number("max_leaders")),
                Pair(number("next_count"), number("next_backoff")));
  }
  EXPECT_GT(cases, 0);
}

TEST(Schedule, TheCountRisesAfterEachAnchorsRoundUpToItsCap) {
  const TestChain chain(4, {.leaders_max = 3, .interval = 3});
  Ledger ledger(chain);
  ledger.Take(TestDag(chain).Add("*", 20));
  EXPECT_EQ(LeadersOf(ledger, 4), "a");
  EXPECT_EQ(LeadersOf(ledger, 5), "bc");
  EXPECT_EQ(LeadersOf(ledger, 8), "ab");
  EXPECT_EQ(LeadersOf(ledger, 9), "bcd");
  EXPECT_EQ(LeadersOf(ledger, 18), "cda");
  EXPECT_EQ(ledger.sequencer.unchanged_since(), Round(8));
}

TEST(Schedule, AShortRotationHoldsEachLeaderForAWave) {
  const TestChain chain(5, {.faults = {"hydrozoan", 0, 2}});
  Ledger ledger(chain);
  ledger.Take(TestDag(chain).Add("*", 8));
  std::string leaders;
  for (int round = 1; round <= 7; ++round) leaders += LeadersOf(ledger, round);
  EXPECT_EQ(leaders, "aabbbcc");
}

TEST(Schedule, TheAnchorsRoundIsDecidedUnderTheOldScheduleExtendedUpward) {
  const TestChain chain(4, {.interval = 3});
  // c1 is skipped, so the anchor a4 takes two leaders down to one. The other slot of its round has
  // one certificate, c6. With d7 skipped, the old schedule judges it from a7, which lacks c6.
  TestDag blocks(chain, "* | c abd:-c | * | * | abc d:-b | c:ab abd:-c | a:-c bcd | d abc:-d");
  Checkpoint start = InitialCheckpoint(chain);
  start.state.schedule.leaders = 2;
  start.state.position = 1;
  Ledger ledger(chain, start);
  ledger.Take(blocks);
  ASSERT_EQ(Describe(blocks, ledger.decisions.back().verdict), "a4 direct");
  const size_t next = ledger.decisions.size();
  Ledger restarted(chain, {ledger.sequencer.state(), ledger.dag.Delivered()});

  ledger.Take(blocks.Add("*", 4));
  restarted.Take(blocks);
  EXPECT_EQ(Describe(blocks, ledger.decisions.at(next).verdict), "skip indirect");
  EXPECT_EQ(LeadersOf(ledger, 4), "ab");
  EXPECT_EQ(LeadersOf(ledger, 5), "b");
  EXPECT_TRUE(restarted.sequencer.state() == ledger.sequencer.state());

  Committer under_new(ledger.dag, chain.rule());
  for (const Slot& slot : {Slot{Round(4), kB}, {Round(7), kD}, {Round(8), kA}}) {
    under_new.Append(slot);
  }
  EXPECT_EQ(Describe(blocks, under_new.Decide(0)), "b4 rung 1");
}

TEST(Reputation, ALateValidatorLeavesAndReturnsAndNobodyGetsTwoSlots) {
  const TestChain chain(4, {.leaders = 4, .interval = 4});
  TestDag blocks(chain, "*");
  Ledger ledger(chain);
  ledger.Take(blocks.Add("d abc:-d", 9));
  EXPECT_EQ(LeadersOf(ledger, 5), "bcda");
  EXPECT_EQ(LeadersOf(ledger, 6), "cab");
  EXPECT_THAT(ledger.decisions, Contains(Field(&Decision::schedule_change,
                                               HasSubstr("validator 3 leaves the rotation"))));

  ledger.Take(blocks.Add("*", 12));
  EXPECT_EQ(LeadersOf(ledger, 20), "abcd");
  for (int round = 1; round <= 20; ++round) {
    std::string leaders = LeadersOf(ledger, round);
    std::ranges::sort(leaders);
    EXPECT_TRUE(leaders == "abc" || leaders == "abcd") << round << ": " << leaders;
  }
}

TEST(Reputation, NoMoreLeaveThanTheCommitteeToleratesTheLatestFirst) {
  // Nemo-Nemo's quorum of three leaves room to shun two, where only one may crash.
  const TestChain chain(5, {.faults = {"nemo-nemo", 0, 1}, .interval = 8});
  Ledger ledger(chain);
  ledger.Take(TestDag(chain, "* | -e:-e e | -e:-e e").Add("abcde:abc", 12));
  EXPECT_THAT(ledger.sequencer.ScheduleAt(Round(15)).order, ElementsAre(kA, kB, kC, kD));
}

TEST(Reputation, ABorderlineValidatorStaysWhereItIs) {
  const TestChain chain(4, {.leaders = 1, .interval = 5});
  // Two rounds in every five build on d.
  TestDag blocks(chain);
  blocks.Add("* | * | d abc:-d | d abc:-d | d abc:-d", 2).Add("*", 4);
  for (const std::vector<ValidatorId>& order : {std::vector{kA, kB, kC}, {kA, kB, kC, kD}}) {
    Dag dag(chain);
    blocks.InsertInto(dag);
    const Vertex& anchor = *dag.Find(blocks.Ref("a8"));
    const Schedule current{.order = order};
    Schedule next = current;
    UpdateRotation({chain, dag, anchor, Cone(dag, anchor, Round(3)), Round(3), current}, next);
    EXPECT_EQ(next.order, order);
  }
}

}  // namespace
}  // namespace bowhead
