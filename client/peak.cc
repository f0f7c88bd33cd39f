#include "client/peak.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace bowhead {
namespace {

constexpr double kRateFirst = 2000;
constexpr double kGrowth = 5;
constexpr double kPrecision = 1.05;
constexpr int kShortTrialsMax = 11;

}  // namespace

void FindPeak(const std::function<TrialOutcome(double rate, TrialLength)>& trial) {
  double good = 0;
  std::optional<double> bad;
  double rate = kRateFirst;
  for (int i = 0; i < kShortTrialsMax && (!bad || *bad > good * kPrecision); ++i) {
    const TrialOutcome outcome = trial(rate, TrialLength::kShort);
    if (outcome.sustained) {
      good = rate;
      rate = bad ? std::sqrt(good * *bad) : rate * kGrowth;
    } else {
      bad = rate;
      // What an overloaded committee carried is a better guess than the middle.
      const bool telling =
          outcome.throughput > good * kPrecision && outcome.throughput * kPrecision < rate;
      rate = telling ? outcome.throughput : (good + rate) / 2;
    }
    rate = std::ceil(rate);
  }
  if (good > 0) rate = good;
  // The steps grow, since a machine that is shared can lose most of its capacity meanwhile.
  for (const double step : {0.9, 0.8, 0.5, 0.25, 0.25}) {
    if (trial(rate, TrialLength::kFull).sustained) return;
    rate = std::ceil(rate * step);
  }
  trial(rate, TrialLength::kFull);
}

}  // namespace bowhead
