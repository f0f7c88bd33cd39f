#include "sim/meter.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace bowhead::sim {

void Meter::OnReceipt(Ticket ticket, Duration now) {
  const Duration began = submitted_.extract(ticket).mapped();
  commits_.push_back({began, now - began});
}

void Meter::OnLeaderCommitted(const BlockRef& leader, Duration now) {
  if (const auto sent = sent_.find(leader); sent != sent_.end()) {
    leader_commits_.push_back({sent->second, now - sent->second});
  }
}

Measures Meter::Between(Duration from, Duration until) const {
  const auto summarize = [&](const std::vector<Sample>& samples) -> Latency {
    std::vector<Duration> times;
    for (const Sample& sample : samples) {
      if (from <= sample.began && sample.began < until) times.push_back(sample.took);
    }
    if (times.empty()) return {};
    std::ranges::sort(times);
    const int64_t count = std::ssize(times);
    const auto percentile = [&](int percent) { return times[(count * percent + 99) / 100 - 1]; };
    return {count, percentile(50), percentile(99), std::reduce(times.begin(), times.end()) / count};
  };
  const auto later = leaders_.lower_bound(until);
  return {.commit = summarize(commits_),
          .leader = summarize(leader_commits_),
          .leaders = later == leaders_.begin() ? 0 : std::prev(later)->second};
}

void Meter::Report(const Scenario& scenario, Result& result) const {
  result.overall = Between(Duration(0), scenario.duration);
  const std::vector<Period>& periods = scenario.periods;
  for (size_t i = 0; i < periods.size(); ++i) {
    const Duration until =
        std::min(i + 1 < periods.size() ? periods[i + 1].from : kForever, scenario.duration);
    result.periods.push_back(Between((periods[i].from + until) / 2, until));
  }
}

}  // namespace bowhead::sim
