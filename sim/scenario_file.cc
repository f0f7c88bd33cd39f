#include "sim/scenario_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/committee_file.h"
#include "config/text.h"
#include "config/units.h"
#include "sim/adversary.h"

namespace bowhead::sim {
namespace {

using Kind = Fault::Kind;

bool ParseFlag(std::string_view text) {
  if (ToLower(text) != "true" && ToLower(text) != "false") throw UsageError("say true or false");
  return ToLower(text) == "true";
}

Duration ParseTime(std::string_view text) {
  const Duration time = ParseDuration(text);
  if (time > kTimeMax) throw UsageError("the most is {}", FormatDuration(kTimeMax));
  return time;
}

int ParseBetween(std::string_view text, int least, int most) {
  const int number = ParseNumber<int>(text);
  if (number < least || number > most) throw UsageError("must be from {} to {}", least, most);
  return number;
}

Kind ParseKind(std::string_view text) {
  const auto names = FaultNames();
  const auto found = std::ranges::find(names, ToLower(text));
  if (found == names.end()) {
    throw UsageError("unknown fault {:?}: choose one of {}", text, fmt::join(names, ", "));
  }
  return static_cast<Kind>(found - names.begin());
}

AuthorSet ReadValidators(const Settings& table, std::string_view key) {
  const auto parse = [](std::string_view text) {
    return ValidatorId(ParseBetween(text, 0, limits::kValidatorsMax - 1));
  };
  AuthorSet validators;
  for (const ValidatorId id : table.List(key, parse)) validators.Insert(id);
  return validators;
}

// Each kind takes only the keys that it acts on.
Fault ReadFault(const Settings& table) {
  Fault fault{.kind = table.Require("kind", ParseKind)};
  std::vector<std::string_view> keys{"kind", "validators", "from", "until"};
  if (fault.HasAmount()) keys.emplace_back("by");
  if (fault.kind == Kind::kLoss) keys.emplace_back("percent");
  if (fault.kind == Kind::kOldCopy) keys.emplace_back("restored");
  if (fault.kind >= Kind::kPartition) keys.emplace_back("peers");
  if (fault.Cuts()) keys.emplace_back("noticed");
  table.Allow(keys);

  fault.validators = ReadValidators(table, "validators");
  if (table.Has("peers")) fault.peers = ReadValidators(table, "peers");
  table.Fill("from", fault.from, ParseTime);
  table.Fill("until", fault.until, ParseTime);
  table.Fill("noticed", fault.noticed, ParseFlag);
  table.Fill("restored", fault.restored, ParseFlag);
  if (fault.HasAmount()) fault.by = table.Require("by", ParseTime);
  if (fault.kind == Kind::kLoss) {
    fault.percent =
        table.Require("percent", [](std::string_view text) { return ParseBetween(text, 0, 100); });
  }
  if (fault.until < fault.from) throw UsageError("{}: until is before from", table.Place("until"));
  return fault;
}

DelayMatrix ReadRegions(const std::vector<Settings>& regions) {
  DelayMatrix matrix;
  for (const Settings& region : regions) {
    region.Allow({"delays"});
    if (matrix.emplace_back(region.List("delays", ParseTime)).size() == regions.size()) continue;
    throw UsageError("{}: give one delay for each of the {} regions", region.Place("delays"),
                     regions.size());
  }
  return matrix;
}

std::vector<Period> ReadPeriods(const std::vector<Settings>& tables) {
  std::vector<Period> periods;
  for (const Settings& table : tables) {
    table.Allow({"name", "from"});
    const Duration from = table.Require("from", ParseTime);
    if (!periods.empty() && from <= periods.back().from) {
      throw UsageError("{}: periods must be in the order of time", table.Place("from"));
    }
    periods.push_back({table.Require("name", ToLower), from});
  }
  return periods;
}

}  // namespace

DelayMatrix ParseDelay(std::string_view text) {
  if (ToLower(text) == "five-regions") return FiveRegions();
  return At("expected a duration or five-regions", [&] { return Uniform(ParseTime(text)); });
}

std::string ParseAdversary(std::string_view text) {
  return ToLower(text) == "none" ? "" : std::string(FindAdversary(text).name);
}

void ReadScenarioFile(const std::filesystem::path& path, Scenario& scenario) {
  Settings file = Settings::Read(path);
  const auto keys = CommitteeKeysAnd({"seed", "duration", "load", "tx_size", "delay", "region",
                                      "jitter", "disk", "retain", "adversary", "corrupt",
                                      "intensity", "unlimited_novelty", "fault", "period"});
  file.Allow(keys);
  if (file.Has("delay") && file.Has("region")) {
    throw UsageError("{}: give a delay or [[region]] tables, not both", file.Place("delay"));
  }
  if (scenario.given.contains("delay")) file.Drop("region");
  for (const std::string_view key : keys) {
    if (scenario.given.contains(key)) file.Drop(key);
    if (file.Has(key)) scenario.given.emplace(key == "region" ? "delay" : key);
  }

  ReadParameters(file, scenario.parameters);
  file.Fill("validators", scenario.validators, ParseNumber<int>);
  file.Fill("seed", scenario.seed, ParseNumber<uint64_t>);
  file.Fill("duration", scenario.duration, ParseTime);
  file.Fill("load", scenario.load, ParseNumber<int>);
  file.Fill("tx_size", scenario.transaction_bytes, ParseSize);
  file.Fill("delay", scenario.delays, ParseDelay);
  file.Fill("jitter", scenario.jitter, ParseTime);
  file.Fill("disk", scenario.disk, ParseTime);
  file.Fill("adversary", scenario.adversary, ParseAdversary);
  file.Fill("intensity", scenario.intensity, ParseNumber<int>);
  file.Fill("unlimited_novelty", scenario.unlimited_novelty, ParseFlag);
  if (file.Has("retain")) scenario.retain = file.List("retain", ParseBudget);
  if (file.Has("corrupt")) scenario.corrupt = ReadValidators(file, "corrupt");
  if (file.Has("region")) scenario.delays = ReadRegions(file.Tables("region"));
  if (file.Has("period")) scenario.periods = ReadPeriods(file.Tables("period"));
  if (!file.Has("fault")) return;
  for (const Settings& table : file.Tables("fault")) scenario.faults.push_back(ReadFault(table));
}

}  // namespace bowhead::sim
