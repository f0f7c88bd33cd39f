#pragma once

#include <functional>

namespace bowhead {

struct TrialOutcome {
  bool sustained = false;
  // Transactions committed a second.
  double throughput = 0;
};

enum class TrialLength { kShort, kFull };

// Looks for the highest rate that is sustained. Short trials close in on it, and full ones confirm
// it, stepping down if they must. The last trial is a full one, and is the answer.
void FindPeak(const std::function<TrialOutcome(double rate, TrialLength)>& trial);

}  // namespace bowhead
