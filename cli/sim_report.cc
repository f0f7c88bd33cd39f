#include "cli/sim_report.h"

#include <fmt/format.h>

#include "base/bytes.h"
#include "client/latencies.h"

namespace bowhead {
namespace {

Json& AddMeasures(Json& json, const sim::Measures& measures) {
  return json.Set("transactions", measures.commit.count)
      .Set("p50_ms", InMilliseconds(measures.commit.p50))
      .Set("p99_ms", InMilliseconds(measures.commit.p99))
      .Set("mean_ms", InMilliseconds(measures.commit.mean))
      .Set("leader_p50_ms", InMilliseconds(measures.leader.p50))
      .Set("leaders", measures.leaders);
}

std::vector<std::string> Row(std::string name, const sim::Measures& measures) {
  const auto cell = [](Duration time) { return fmt::format("{:.1f}", time.count() / 1e3); };
  return {std::move(name),
          std::to_string(measures.commit.count),
          cell(measures.commit.p50),
          cell(measures.commit.p99),
          cell(measures.commit.mean),
          cell(measures.leader.p50),
          std::to_string(measures.leaders)};
}

}  // namespace

Json RunAsJson(const sim::Scenario& scenario, const sim::Result& result) {
  Json json;
  json.Set("seed", scenario.seed)
      .Set("rule", scenario.parameters.faults.rule)
      .Set("validators", scenario.validators)
      .Set("adversary", scenario.adversary.empty() ? "none" : scenario.adversary)
      .Set("violation", result.violation)
      .Set("commits", result.commits)
      .Set("round", result.round)
      .Set("ledger_digest", ToHex(ViewOf(result.ledger_digest)));
  AddMeasures(json, result.overall)
      .Set("blocks_held_max", result.blocks_held_max)
      .Set("waiting_bytes_max", result.waiting_bytes_max);
  for (size_t path = 0; path < sim::kPathNames.size(); ++path) {
    json.Set(sim::kPathNames[path], result.paths.counts[path]);
  }
  Json periods = Json::List();
  for (size_t i = 0; i < result.periods.size(); ++i) {
    periods.Append(AddMeasures(Json().Set("name", scenario.periods[i].name), result.periods[i]));
  }
  return std::move(json.Set("periods", periods));
}

std::string RunAsText(const sim::Scenario& scenario, const sim::Result& result) {
  Table table({"", "transactions", "p50 ms", "p99 ms", "mean ms", "leader p50 ms", "leaders"});
  for (size_t i = 0; i < result.periods.size(); ++i) {
    table.Add(Row(scenario.periods[i].name, result.periods[i]));
  }
  table.Add(Row("whole run", result.overall));
  return fmt::format("{}\n{}\n{} commits up to round {}, at most {} blocks held, ledger {}\n{}",
                     sim::Describe(scenario), table.ToString(), result.commits, result.round.value,
                     result.blocks_held_max, ToHex(ViewOf(result.ledger_digest)).substr(0, 16),
                     PathsAsText(result.paths));
}

std::string PathsAsText(const sim::Paths& paths) {
  Table table;
  for (size_t path = 0; path < sim::kPathNames.size(); ++path) {
    if (paths.counts[path] == 0) continue;
    table.Add({"  " + std::string(sim::kPathNames[path]), std::to_string(paths.counts[path])});
  }
  return table.ToString();
}

}  // namespace bowhead
