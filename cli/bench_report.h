#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/bench_trial.h"

namespace bowhead {

struct BenchReport {
  Trial trial;
  uint64_t transaction_bytes = 0;
  // Only of a search for the peak: whether the trial met its conditions.
  std::optional<bool> sustained;
  std::optional<Reading> replay;
  // The most memory that any validator, and this process, ever held.
  std::optional<uint64_t> node_peak_bytes;
  uint64_t own_peak_bytes = 0;

  // Both end with a newline.
  std::string AsText() const;
  std::string AsJson() const;
};

}  // namespace bowhead
