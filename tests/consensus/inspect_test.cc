#include <boost/algorithm/string/replace.hpp>

#include "inspect/dag_file.h"
#include "inspect/input.h"
#include "inspect/svg.h"
#include "tests/consensus/helpers.h"
#include "tests/consensus/random_dag.h"

namespace bowhead {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Nemo-Nemo, where one vote is too few and two commit.
constexpr std::string_view kFile = R"({"rule": "nemo-nemo", "validators": 3, "byzantine": 0,
"crash": 1, "slots": [{"round": 7, "leader": 0}, {"round": 8, "leader": 1}], "blocks": [
{"id": "y", "round": 8, "author": 1, "refs": ["p", "q"]},
{"id": "x", "round": 8, "author": 0, "refs": ["q", "p"]},
{"id": "p", "round": 7, "author": 0, "refs": []},
{"id": "q", "round": 7, "author": 1}]})";

std::string With(std::string_view part, std::string_view replacement) {
  return boost::replace_all_copy(std::string(kFile), part, replacement);
}

std::string VerdictsOf(std::string_view file) {
  const Window window = ParseWindow(file);
  return ToJson(window, Decide(window));
}

std::string Refused(std::string_view file) {
  return Refusal([&] { ParseWindow(file); });
}

TEST(DagFile, GivesEverySlotsVerdictWithItsRoute) {
  EXPECT_EQ(VerdictsOf(kFile),
            R"({"verdicts":[{"slot":0,"round":7,"leader":0,"verdict":"commit","block":"p",)"
            R"("route":"direct"},{"slot":1,"round":8,"leader":1,"verdict":"undecided"}]})");
}

TEST(DagFile, ReadsTheSameHoweverItWasSavedOrCut) {
  for (const std::string& file :
       {"\xEF\xBB\xBF" + With("\n", "\r\n"), With("nemo-nemo", "Nemo-Nemo"),
        With(R"("crash")", R"("about": [{}], "wave": 4, "crash")"), With("[]", R"(["below"])"),
        With(": 7", ": 7.0"), ToJson(ParseWindow(kFile))}) {
    EXPECT_EQ(VerdictsOf(file), VerdictsOf(kFile)) << file;
  }
}

TEST(DagFile, AFaultIsRefusedWithItsPlaceAndCause) {
  const std::vector<std::array<const char*, 3>> faults{
      {R"("crash": 1,)", R"("crash": 1)", "line 2, column"},
      {R"("crash": 1,)", "", R"(the top level: "crash" is missing)"},
      {R"("crash": 1)", R"("crash": 2)", "n >= 2c+1"},
      {R"("crash": 1)", R"("crash": "1")",
       R"(crash: expected a whole number from 0 to 128, not "1")"},
      {R"("crash": 1)", R"("crash": 0.5)", "crash: expected a whole number from 0 to 128, not 0.5"},
      {R"("y", "round": 8)", R"("y", "round": 1e300)", "blocks[0].round: expected a whole number"},
      {"nemo-nemo", "minnow", "refuted"},
      {R"("leader": 1)", R"("leader": 3)", "slots[1].leader: expected a whole number from 0 to 2"},
      {R"(8, "leader")", R"(6, "leader")", "slots[1]: its round 6 is below round 7 of the slot"},
      {R"(7, "leader")", R"(6, "leader")", "slots[0]: its round 6 is below round 7 of the lowest"},
      {R"(8, "leader": 1)", R"(7, "leader": 0)", "slots[1]: validator 0 already has a slot"},
      {R"("id": "y")", R"("id": 5)", "blocks[0].id: expected a string, not 5"},
      {R"("id": "y")", R"("id": "p")", R"(blocks[0]: its id "p" is also that of blocks[2])"},
      {R"("y", "round": 8)", R"("y", "round": -8)", "blocks[0].round: expected a whole number"},
      {R"("y", "round": 8)", R"("y", "round": 4000000000000)", "round 3999999999999 has no block"},
      {R"(["p", "q"])", R"(["p", "z"])", R"(blocks[0].refs[1]: no block has the id "z")"},
      {R"(["p", "q"])", R"(["p", "x"])", R"(blocks[0].refs[1]: "x" is in round 8)"},
      {R"(["p", "q"])", R"(["p", "p"])", "blocks[0].refs[1]: it is a second parent by validator 0"},
      {R"(["p", "q"])", R"(["p"])", "blocks[0].refs: the block has 1 parents, and needs 2"},
      {R"(["p", "q"])", "{}", "blocks[0].refs: expected a list, not an object"},
  };
  for (const auto& [part, replacement, cause] : faults) {
    EXPECT_THAT(Refused(With(part, replacement)), HasSubstr(cause));
  }
  EXPECT_THAT(Refused(""), HasSubstr("not JSON"));
  EXPECT_THAT(Refused(std::string(100000, '[') + std::string(100000, ']')),
              HasSubstr("expected an object, not a list"));
}

TEST(DagFile, HugeRoundsCostNothingAndCrowdedOnesAreRefused) {
  const std::string high =
      boost::replace_all_copy(With(": 7", ": 4000000000007"), ": 8", ": 4000000000008");
  EXPECT_THAT(VerdictsOf(high), HasSubstr(R"("block":"p")"));
  EXPECT_THAT(VerdictsOf(With(R"(8, "leader")", R"(4000000000000, "leader")")),
              HasSubstr("undecided"));
  std::string twins = R"("blocks": [)";
  for (size_t i = 0; i < kDagFileBlocksPerRoundMax; ++i) {
    twins += fmt::format(R"({{"id": "{}", "round": 7, "author": 2}},)", i);
  }
  EXPECT_THAT(Refused(With(R"("blocks": [)", twins)), HasSubstr("more than the limit of 4096"));
}

TEST(DagFile, AnExportGivesTheNodesOwnVerdictsAcrossScheduleChanges) {
  int compared = 0;
  for (const TestCommittee& committee : TestCommittees()) {
    const TestChain chain(committee.validators,
                          {.faults = committee.faults, .interval = 7, .depth = 12});
    Random random(1);
    Ledger ledger(chain);
    for (const Parcel& parcel : RandomDag(chain, 36, random)) {
      InsertBlock(ledger.dag, parcel);
      ledger.Drain();
      if (random() % 32 != 0) continue;

      const Window taken = TakeWindow(chain, ledger.dag, ledger.sequencer);
      const Window read = ParseWindow(ToJson(taken));
      const auto verdicts = Decide(read);
      for (const Decision& decision : ledger.decisions) {
        const auto& [slot, block, route] = decision.verdict;
        if (slot.round <= ledger.sequencer.unchanged_since() || slot.round < read.lowest ||
            slot.round > *read.committed_round) {
          continue;
        }
        const auto& verdict = verdicts.at(std::ranges::find(read.slots, slot) - read.slots.begin());
        ASSERT_TRUE(verdict) << committee.Name();
        EXPECT_EQ(verdict->block ? read.Find(*verdict->block).Id() : "",
                  block ? taken.Find(*block).Id() : "");
        ++compared;
      }
    }
  }
  EXPECT_GT(compared, 300);
}

TEST(Window, AnyRangeIsCutToWhatIsHeld) {
  const TestChain chain(4, {.leaders = 1, .depth = 8});
  Ledger ledger(chain);
  ledger.Take(TestDag(chain).Add("*", 20));
  const auto range = [&](uint64_t rounds, uint64_t to) {
    const Window window = TakeWindow(chain, ledger.dag, ledger.sequencer, rounds, to);
    EXPECT_EQ(ParseWindow(ToJson(window)).rounds.size(), window.rounds.size());
    EXPECT_THAT(ToSvg(window), HasSubstr("</svg>"));
    return window.rounds.empty()
               ? "none"
               : fmt::format("{}-{}", window.lowest.value, window.highest().value);
  };
  EXPECT_EQ(range(0, 0), "11-20");
  EXPECT_EQ(range(3, 0), "18-20");
  EXPECT_EQ(range(3, 12), "11-12");
  EXPECT_EQ(range(3, 5), "none");
  EXPECT_EQ(range(UINT64_MAX, UINT64_MAX), "11-20");
}

TEST(Svg, MarksVerdictsTwinsAndFilledBlocks) {
  const TestChain chain(4, {.leaders = 1});
  Ledger ledger(chain);
  ledger.Take(TestDag(chain, "* b' | abd | abd | abd"));
  Window window = TakeWindow(chain, ledger.dag, ledger.sequencer);
  window.rounds[2][0].filled = true;
  EXPECT_THAT(ToSvg(ParseWindow(ToJson(window))),
              AllOf(HasSubstr(R"(: commit (direct)</title><rect class="direct twin")"),
                    HasSubstr(R"(its twin is committed</title><rect class="block twin")"),
                    HasSubstr(R"(no block: skip (direct)</title><rect class="skip absent")"),
                    HasSubstr(R"("r3v3": undecided</title><rect class="open")"),
                    ::testing::ContainsRegex(R"("r2v0"</title><rect class="block"[^>]* rx="1")")));
}

TEST(Svg, ThePictureInTheDocsIsCurrent) {
  EXPECT_EQ(ToSvg(ParseWindow(ReadInput("docs/dag.json"))), ReadInput("docs/dag.svg"))
      << "run: build/bowhead dag draw docs/dag.json > docs/dag.svg";
}

TEST(Svg, AnIdStaysText) {
  EXPECT_THAT(ToSvg(ParseWindow(With(R"("y")", R"("</title><script>&\u0001")"))),
              AllOf(Not(HasSubstr("<script>")), Not(HasSubstr("\x01")),
                    HasSubstr(R"(&lt;/title&gt;&lt;script&gt;&amp;\x01)")));
}

}  // namespace
}  // namespace bowhead
