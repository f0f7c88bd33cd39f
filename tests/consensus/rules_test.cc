#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

// Every case asks for the verdict on a's slot in round 1.
struct Case {
  const char* text;
  const char* verdict;
  // If set, the verdict once b's slot a wave higher is committed, in full rounds above the text.
  const char* anchored = nullptr;
};

std::string VerdictOn(const TestChain& chain, const TestDag& blocks,
                      const std::vector<Slot>& slots) {
  Dag dag(chain);
  blocks.InsertInto(dag);
  Committer committer(dag, chain.rule());
  for (const Slot& slot : slots) committer.Append(slot);
  return Describe(blocks, committer.Decide(0));
}

void Check(int validators, const FaultRequest& faults, const std::vector<Case>& cases) {
  const TestChain chain(validators, {.faults = faults});
  const int wave = chain.rule().wave;
  const std::vector<Slot> slots{{Round(1), kA}, {Round(1 + wave), kB}};
  for (const Case& each : cases) {
    TestDag blocks(chain, each.text);
    EXPECT_EQ(VerdictOn(chain, blocks, slots), each.verdict) << each.text;
    if (each.anchored != nullptr) {
      EXPECT_EQ(VerdictOn(chain, blocks.Add("*", 2 * wave), slots), each.anchored) << each.text;
    }
    for (const Parcel& parcel : blocks.parcels()) CheckHeader(chain, *parcel.message);
  }
}

TEST(Rules, MysticetiCommitsOnCertificates) {
  Check(4, {"mysticeti"},
        {{"* | * | abc", "a1 direct"},
         {"* | * | ab", "undecided"},
         {"* | a bcd:-a", "skip direct"},
         {"* | abc d:-a | a:bc bcd:-a", "undecided", "a1 rung 1"},
         {"* | abc d:-a | a:bc bcd:-a | a bcd:-a", "undecided", "skip indirect"},
         {"* | ab cd:-a | *", "undecided", "skip indirect"}});
}

TEST(Rules, MahiMahiReadsVotesThroughTheHistory) {
  Check(4, {"mahi-mahi"},
        {{"* | a bcd:-a | * | abc", "a1 direct"},
         {"* | * | *", "undecided"},
         {"* | a bcd:-a | a bcd:-a", "skip direct"},
         {"* | a bcd:-a | abc d:-a | a:bc bcd:-a", "undecided", "a1 rung 1"},
         {"* | a bcd:-a | ab cd:-a | *", "undecided", "skip indirect"}});
  Check(4, {.rule = "mahi-mahi", .wave = 5},
        {{"* | a bcd:-a | a bcd:-a | * | abc", "a1 direct"},
         {"* | * | * | *", "undecided"},
         {"* | a bcd:-a | a bcd:-a | a bcd:-a", "skip direct"}});
}

TEST(Rules, OdontocetiCommitsOnVotes) {
  Check(6, {"odontoceti"},
        {{"* | abcde", "a1 direct"},
         {"* | abcd", "undecided"},
         {"* | a -a:-a", "skip direct"},
         {"* | abc def:-a", "undecided", "a1 rung 1"},
         {"* | ab cdef:-a", "undecided", "skip indirect"}});
}

TEST(Rules, OrcaellaLinksAtItsParameter) {
  Check(9, {"orcaella"},
        {{"* | abcdefg", "a1 direct"},
         {"* | abcdef", "undecided"},
         {"* | ab cdefghi:-a", "skip direct"},
         {"* | abcd efghi:-a", "undecided", "a1 rung 1"},
         {"* | abc defghi:-a", "undecided", "skip indirect"}});
  const char* two_votes = "* | ab cde:-a";
  Check(5, {.rule = "orcaella", .link = 2}, {{two_votes, "undecided", "a1 rung 1"}});
  Check(5, {.rule = "orcaella", .link = 3}, {{two_votes, "undecided", "skip indirect"}});
}

TEST(Rules, NemoNemoNeverSkipsDirectly) {
  Check(3, {"nemo-nemo"},
        {{"* | ab", "a1 direct"},
         {"bc | bc", "undecided"},
         {"* | a bc:-a", "undecided", "a1 rung 1"},
         {"* | a bc:-a | a bc:-a", "undecided", "skip indirect"}});
}

TEST(Rules, FinWhaleHasAFastPathAndRespectsItsEvidence) {
  Check(7, {"finwhale"},
        {{"* | abcdef", "a1 direct"},
         {"* | abcde fg:-a | abcde", "a1 direct"},
         {"* | abcde fg:-a | abcd", "undecided"},
         {"* | a -a:-a | abcde", "skip direct"},
         {"* | a -a:-a | abcd", "undecided"},
         {"* | ab cdefg:-a | abcde fg:-a", "undecided", "a1 rung 1"},
         {"* | ab cdefg:-a | abcd efg:-a", "undecided", "skip indirect"},
         // Where the votes are split, evidence takes three for one twin and fewer for the other.
         {"* a' | ab cde:a'bcdefg fg:-a | *", "undecided", "a1' rung 1"},
         {"* a' | abf cde:a'bcdefg g:-a | *", "undecided", "skip indirect"}});
}

TEST(Rules, HydrozoanHasTwoPathsAndTwoRungs) {
  Check(8, {"hydrozoan", 1, 1},
        {{"* | abcdefg", "a1 direct"},
         {"* | abcde fgh:-a | abcd", "a1 direct"},
         {"* | abcde fgh:-a | abc", "undecided"},
         {"* | a -a:-a", "skip direct"},
         {"* | abcde fgh:-a | a -a:-a", "undecided", "a1 rung 1"},
         {"* | abc defgh:-a | *", "undecided", "a1 rung 2"},
         {"* | ab cdefgh:-a | *", "undecided", "skip indirect"},
         // The certified twin wins, though the lesser has the votes for the second rung.
         {"* a' | abc defgh:a'bcdefgh | d -d:-d", "undecided", "a1' rung 1"}});
}

TEST(Rules, OptimalHydrozoanCommitsOnOneVoteFewer) {
  Check(7, {"hydrozoan", 1, 1}, {{"* | abcde", "undecided"}});
  Check(7, {"optimal-hydrozoan", 1, 1},
        {{"* | abcde", "a1 direct"},
         {"* | abcd", "undecided"},
         {"* | a -a:-a | abcde", "skip direct"},
         {"* | a -a:-a | abcd", "undecided"},
         {"* | ab cdefg:-a | abcde fg:-a", "undecided", "a1 rung 2"},
         {"* | ab cdefg:-a | abcd efg:-a", "undecided", "skip indirect"}});
  Check(9, {"optimal-hydrozoan", 2, 0},
        {{"* | abcdef ghi:-a | abcde", "a1 direct"},
         {"* | abcdef ghi:-a | a -a:-a", "undecided", "a1 rung 1"}});
}

TEST(Rules, TheLeastTwinWinsWhicheverComesFirst) {
  Check(6, {"odontoceti"},
        {{"a' * | abc def:a'bcdef", "undecided", "a1 rung 1"},
         {"* a' | abc def:a'bcdef", "undecided", "a1 rung 1"},
         {"* a' | ab cdef:a'bcdef", "undecided", "a1' rung 1"}});
  Check(9, {"orcaella"}, {{"a' * | abcd efghi:a'bcdefghi", "undecided", "a1 rung 1"}});
  Check(8, {"hydrozoan", 1, 1}, {{"a' * | abcd efgh:a'bcdefgh | *", "undecided", "a1 rung 2"}});
  Check(4, {"mahi-mahi"}, {{"a' * | a bcd:a'bcd | * | *", "a1 direct"}});
}

TEST(Rules, ASkipNeedsAQuorumOfBlamesThoughTheLeaderIsAbsent) {
  Check(4, {"mysticeti"},
        {{"bcd", "undecided"}, {"bcd | bc", "undecided"}, {"bcd | bcd", "skip direct"}});
  Check(6, {"odontoceti"}, {{"-a | bcde", "undecided"}, {"-a | -a", "skip direct"}});
}

TEST(Rules, AnAuthorsTwinsCountOnce) {
  Check(4, {"mysticeti"}, {{"bcd | b b' c", "undecided"}, {"* | * | b b' b'' c", "undecided"}});
  Check(6, {"odontoceti"},
        {{"* | abcd d'", "undecided"},
         {"* | ab b' cdef:-a | -c c:ab'def", "undecided", "skip indirect"}});
}

TEST(Rules, LateReferencesCountForNothing) {
  Check(4, {"mysticeti"},
        {{"* | a bcd:-a+a1", "skip direct"},
         {"* | abc d:-a | a:bc bcd:-a | a bcd:-a+a3", "undecided", "skip indirect"}});
}

TEST(Rules, TheAnchorIsTheFirstSlotAWaveUpThatIsNotSkipped) {
  const TestChain chain;
  const std::vector<Slot> slots{{Round(1), kA}, {Round(3), kC}, {Round(4), kB}, {Round(4), kA}};
  const auto verdict_after = [&](const char* above) {
    // Only a3 is a certificate, and of round 4 only a4 builds on it.
    TestDag blocks(chain, "* | abc d:-a | a:bc bcd:-a | a bcd:-a");
    return VerdictOn(chain, blocks.Add(above), slots);
  };
  EXPECT_EQ(verdict_after("* | *"), "skip indirect");
  EXPECT_EQ(verdict_after("b acd:-b | *"), "a1 rung 1");
  EXPECT_EQ(verdict_after("ab cd:-b | *"), "undecided");
}

}  // namespace
}  // namespace bowhead
