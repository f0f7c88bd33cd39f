#include "cli/bench_report.h"

#include <cmath>

#include "base/limits.h"
#include "cli/output.h"

namespace bowhead {
namespace {

std::optional<double> MicrosecondsEach(std::optional<Seconds> cpu, int64_t transactions) {
  if (!cpu || transactions == 0) return std::nullopt;
  return std::round(cpu->count() * 1e9 / transactions) / 1000;
}

}  // namespace

std::string BenchReport::AsText() const {
  const LoadTally& tally = trial.tally;
  const Latencies& latencies = tally.latencies;
  Table table;
  table.Add({sustained.value_or(false) ? "peak" : "throughput",
             fmt::format("{:.0f} tx/s of {} B, with {} tx/s offered for {:g} s{}", trial.tps(),
                         transaction_bytes, trial.rate, trial.duration.count(),
                         sustained == false ? " (not sustained)" : "")});
  if (latencies.count() > 0) {
    table.Add({"latency", fmt::format("p50 {} ms, p99 {} ms, mean {} ms, max {} ms",
                                      *InMilliseconds(latencies.Percentile(50)),
                                      *InMilliseconds(latencies.Percentile(99)),
                                      *InMilliseconds(latencies.Mean()),
                                      *InMilliseconds(latencies.Percentile(100)))});
  }
  table.Add(
      {"transactions",
       fmt::format("{} offered: {} committed, {} refused, {} failed, {} unanswered", tally.offered,
                   latencies.count(), tally.refused, tally.failed, trial.unanswered())});
  if (const auto cpu = MicrosecondsEach(trial.nodes_cpu, tally.received)) {
    table.Add({"validators", fmt::format("{} us of CPU a transaction in all, at most {} MiB each",
                                         *cpu, *node_peak_bytes / limits::kMiB)});
  }
  if (const auto cpu = MicrosecondsEach(trial.own_cpu, tally.received)) {
    table.Add({"bench itself", fmt::format("{} us of CPU a transaction, at most {} MiB", *cpu,
                                           own_peak_bytes / limits::kMiB)});
  }
  for (const auto& [name, reading] : {std::pair("subscribers", trial.live), {"replay", replay}}) {
    if (!reading) continue;
    table.Add({name, fmt::format("{:.0f} tx/s each, {} failed", reading->tps, reading->failed)});
  }
  return table.ToString();
}

std::string BenchReport::AsJson() const {
  const LoadTally& tally = trial.tally;
  Json json;
  json.Set("tps", std::round(trial.tps() * 10) / 10)
      .Set("p50_ms", InMilliseconds(tally.latencies.Percentile(50)))
      .Set("p99_ms", InMilliseconds(tally.latencies.Percentile(99)))
      .Set("mean_ms", InMilliseconds(tally.latencies.Mean()))
      .Set("max_ms", InMilliseconds(tally.latencies.Percentile(100)))
      .Set("cpu_us_per_tx", MicrosecondsEach(trial.nodes_cpu, tally.received))
      .Set("rate", trial.rate)
      .Set("tx_size", transaction_bytes)
      .Set("duration_s", trial.duration.count())
      .Set("offered", tally.offered)
      .Set("committed", tally.latencies.count())
      .Set("refused", tally.refused)
      .Set("failed", tally.failed)
      .Set("unanswered", trial.unanswered())
      .Set("node_rss_peak_bytes", node_peak_bytes)
      .Set("bench_cpu_us_per_tx", MicrosecondsEach(trial.own_cpu, tally.received))
      .Set("bench_rss_peak_bytes", own_peak_bytes);
  if (sustained) json.Set("sustained", *sustained);
  if (trial.live) {
    json.Set("subscriber_tps", std::llround(trial.live->tps))
        .Set("subscribers_failed", trial.live->failed);
  }
  if (replay)
    json.Set("replay_tps", std::llround(replay->tps)).Set("replays_failed", replay->failed);
  return json.Dump() + '\n';
}

}  // namespace bowhead
