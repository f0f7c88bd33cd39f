#include <filesystem>
#include <fstream>
#include <set>

#include "sim/adversary.h"
#include "sim/draw.h"
#include "sim/scenario_file.h"
#include "sim/sweep.h"
#include "tests/sim/runs.h"

namespace bowhead::sim {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(Sweep, FindsNoViolationAndTakesEveryRuleAdversaryAndRarePath) {
  Paths paths;
  std::set<std::string> rules;
  std::set<std::string> adversaries;
  Sweep({}, 300, [&](const Scenario& scenario, const Result& result) {
    EXPECT_EQ(result.violation.value_or(""), "") << Describe(scenario);
    paths += result.paths;
    rules.insert(scenario.parameters.faults.rule);
    adversaries.insert(scenario.adversary);
  });
  EXPECT_EQ(rules.size(), RuleCards().size());
  EXPECT_EQ(adversaries.size(), AdversaryCards().size() + 1);
  for (size_t path = 0; path < kPathNames.size(); ++path) {
    EXPECT_GT(paths.counts[path], 0) << kPathNames[path];
  }
}

TEST(Simulator, ASeedFixesTheWholeRun) {
  std::set<Digest> ledgers;
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    const Result result = Simulate(Draw({.seed = seed}));
    EXPECT_TRUE(result == Simulate(Draw({.seed = seed})));
    ledgers.insert(result.ledger_digest);
  }
  EXPECT_EQ(ledgers.size(), 6);
}

TEST(Simulator, RunsFromOneToAHundredValidators) {
  for (const int validators : {1, 100}) {
    Scenario scenario = Small({}, validators);
    scenario.duration = 50ms;
    EXPECT_GT(Passing(scenario).overall.commit.count, 0);
  }
}

TEST(Simulator, ReportsAStallPastTheFaultClass) {
  Scenario scenario = Small();
  scenario.faults = {{.kind = Kind::kCrash, .validators = Ids({0, 1}), .from = 1s}};
  EXPECT_THAT(Simulate(scenario).violation, Optional(HasSubstr("is not committed")));
}

Scenario Read(const std::string& text, Scenario scenario = {}) {
  const std::filesystem::path path = testing::TempDir() + "scenario-" + std::to_string(getpid());
  std::ofstream(path) << text;
  const std::shared_ptr<void> remover(nullptr, [&](void*) { std::filesystem::remove(path); });
  ReadScenarioFile(path, scenario);
  ChainOf(scenario);
  return scenario;
}

TEST(ScenarioFile, ReadsRegionsAndFaultsAndYieldsToTheCommandLine) {
  const Scenario scenario = Read(
      "Validators = 7\r\nload = 5\r\n[[region]]\r\ndelays = ['1ms', '40 ms']\r\n[[region]]\r\n"
      "delays = ['30ms', '2ms']\r\n[[fault]]\r\nkind = 'Mute'\r\nvalidators = [0, 6]\r\n"
      "noticed = false\r\n",
      {.load = 9, .given = {"load"}});
  EXPECT_EQ(scenario.validators, 7);
  EXPECT_EQ(scenario.load, 9);
  EXPECT_EQ(scenario.delays, (DelayMatrix{{1ms, 40ms}, {30ms, 2ms}}));
  ASSERT_EQ(scenario.faults.size(), 1);
  EXPECT_EQ(scenario.faults[0].validators, Ids({0, 6}));
  EXPECT_FALSE(scenario.faults[0].noticed);
}

TEST(ScenarioFile, NamesTheLineAndTheCause) {
  const std::string crash = "[[fault]]\nkind = 'crash'\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"duraton = '1s'", ":1: unknown key \"duraton\": did you mean duration?"},
           {"\ndelay = 50", ":2: delay: expected a duration or five-regions"},
           {"delay = '0'", "delay must be from"},
           {"adversary = 'sly'", "unknown adversary"},
           {"rule = 'nemo-nemo'\nadversary = 'rush'", "tolerates 0 Byzantine"},
           {"[[fault]]\nkind = 'flood'", ":2: kind: unknown fault"},
           {crash, "validators is missing"},
           {crash + "validators = [4]", "only validators 0 to 3"},
           {crash + "validators = [-1]", ":3: validators: must be from 0"},
           {crash + "validators = 0\nby = '1s'", ":4: unknown key \"by\""},
           {crash + "validators = 0\nfrom = '2s'\nuntil = '1s'", ":5: until is before from"},
           {"[[region]]\ndelays = ['1ms', '2ms']", ":2: give one delay for each"}}) {
    const std::string& file = text;
    EXPECT_THAT([&] { Read(file); }, testing::ThrowsMessage<UsageError>(HasSubstr(cause)));
  }
}

TEST(ScenarioFile, EachThatIsShippedPasses) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("scenarios")) {
    Scenario scenario;
    ReadScenarioFile(entry.path(), scenario);
    Passing(scenario);
    ++files;
  }
  EXPECT_GE(files, 5);
}

}  // namespace
}  // namespace bowhead::sim
