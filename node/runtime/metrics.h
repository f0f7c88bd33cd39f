#pragma once

#include <prometheus/histogram.h>

#include <array>
#include <atomic>
#include <string>

#include "consensus/verdict.h"
#include "node/runtime/node_status.h"

namespace bowhead {

// The metrics of docs/monitoring.md. Only what a NodeStatus lacks is counted here. Thread-safe.
class Metrics {
 public:
  Metrics();

  void Count(const Verdict& verdict) { ++verdicts_[static_cast<size_t>(verdict.route)]; }
  void ObserveCommitLatency(Duration latency);
  void ObserveSync(Duration took);

  // In Prometheus's text format.
  std::string Render(const NodeStatus& status) const;

 private:
  std::array<std::atomic<int64_t>, static_cast<size_t>(Route::kIndirectSkip) + 1> verdicts_{};
  prometheus::Histogram commit_latency_;
  prometheus::Histogram sync_;
};

}  // namespace bowhead
