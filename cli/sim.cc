#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "cli/command.h"
#include "cli/shell.h"
#include "cli/sim_report.h"
#include "config/files.h"
#include "sim/adversary.h"
#include "sim/draw.h"
#include "sim/scenario_file.h"
#include "sim/simulation.h"
#include "sim/sweep.h"

namespace bowhead {
namespace {

struct Options {
  sim::Scenario scenario;
  std::optional<std::string> file;
  std::optional<uint64_t> seeds;
  std::string delay = "50ms";
  std::string adversary = "none";
  bool verbose = false;
  bool json = false;
};

using Given = std::map<std::string, std::string>;

sim::Scenario ScenarioOf(const Options& options, const Given& given) {
  sim::Scenario scenario = options.scenario;
  scenario.delays = At("--delay", [&] { return sim::ParseDelay(options.delay); });
  scenario.adversary = At("--adversary", [&] { return sim::ParseAdversary(options.adversary); });
  for (const auto& [name, value] : given) {
    scenario.given.insert(boost::replace_all_copy(name, "-", "_"));
  }
  if (options.file) sim::ReadScenarioFile(*options.file, scenario);
  return scenario;
}

std::string ReplayCommand(const Options& options, const Given& given, uint64_t seed) {
  std::string command = fmt::format("bowhead sim --verbose --seed {}", seed);
  if (options.seeds) command += " --seeds 1";
  for (const auto& [name, value] : given) {
    if (name == "seed" || name == "seeds" || name == "verbose" || name == "json") continue;
    command += fmt::format(" --{} {}", name, ShellQuote(value));
  }
  return options.file ? command + " " + ShellQuote(*options.file) : command;
}

void Check(const Options& options, const Given& given, uint64_t seed, const sim::Result& result) {
  if (!result.violation) return;
  throw Error("seed {} fails after {:.3f} s: {}\nReplay it with: {}", seed,
              std::chrono::duration<double>(result.elapsed).count(), *result.violation,
              ReplayCommand(options, given, seed));
}

void Log(Duration time, ValidatorId validator, std::string_view text) {
  fmt::print(stderr, "{:9.3f} [{}] {}\n", std::chrono::duration<double>(time).count(),
             validator.value, text);
}

void RunOne(const Options& options, const Given& given, const sim::Scenario& scenario) {
  const sim::Result result = sim::Simulate(scenario, options.verbose ? Log : sim::Log());
  Print(options.json ? RunAsJson(scenario, result).Dump() + '\n' : RunAsText(scenario, result));
  Check(options, given, scenario.seed, result);
}

void RunSweep(const Options& options, const Given& given, const sim::Scenario& first) {
  // A terminal gets one line that is rewritten, and a log file ten lines.
  const bool live = isatty(STDERR_FILENO) != 0;
  const uint64_t seeds = options.seeds.value();
  const uint64_t stride = live ? 1 : std::max<uint64_t>(seeds / 10, 1);
  uint64_t passed = 0;
  int64_t commits = 0;
  sim::Paths paths;
  sim::Sweep(first, seeds, [&](const sim::Scenario& scenario, const sim::Result& result) {
    if (options.json) PrintLine(RunAsJson(scenario, result).Dump());
    Check(options, given, scenario.seed, result);
    commits += result.commits;
    paths += result.paths;
    if (++passed % stride != 0) return;
    fmt::print(stderr, "{} of {} seeds{}", passed, seeds, live && passed < seeds ? '\r' : '\n');
  });
  if (options.json) return;
  Print(fmt::format("No violation in {} seeds and {} commits.\n{}", seeds, commits,
                    PathsAsText(paths)));
}

void Run(const Options& options, const Given& given) {
  const sim::Scenario scenario = ScenarioOf(options, given);
  if (options.seeds == 0) throw UsageError("--seeds must be 1 or more");
  if (options.seeds > 1) {
    if (options.verbose) throw UsageError("--verbose shows one run: pass --seeds 1");
    RunSweep(options, given, scenario);
  } else {
    RunOne(options, given, options.seeds ? sim::Draw(scenario) : scenario);
  }
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  sim::Scenario& scenario = options->scenario;
  command.Option("SCENARIO", options->file, "A TOML file; options override it")
      .Option("--seed", scenario.seed, "Fixes the whole run")
      .Option("--seeds", options->seeds,
              "Sweep so many seeds; each draws the faults and settings that are not given")
      .Option("--adversary", options->adversary, "none, " + sim::AdversaryNames())
      .Option("--delay", options->delay, "One-way message delay, or five-regions")
      .Option("--jitter", scenario.jitter, "The most that is added to a delay")
      .Option("--duration", scenario.duration, "Virtual time in which clients submit")
      .Option("--load", scenario.load, "Transactions a second")
      .Flag("--verbose", options->verbose, "Show the validators' logs")
      .Flag("--json", options->json, "Print one JSON object for each run")
      .CommitteeOptions(scenario.validators, scenario.parameters)
      .Example("bowhead sim --validators 7 --adversary equivocate\nbowhead sim --seeds 1000")
      .Action([options, command] { Run(*options, command.GivenValues()); });
}

const Registration kRegistration(70, "sim", "Run a deterministic simulation", Define);

}  // namespace
}  // namespace bowhead
