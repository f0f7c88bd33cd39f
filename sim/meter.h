#pragma once

#include <map>
#include <vector>

#include "node/effects.h"
#include "sim/result.h"
#include "sim/scenario.h"

namespace bowhead::sim {

// Measures latencies in virtual time. A sample belongs to the period in which it began.
class Meter {
 public:
  void OnSubmit(Ticket ticket, Duration now) { submitted_.emplace(ticket, now); }
  void OnReceipt(Ticket ticket, Duration now);
  void OnSend(const BlockRef& block, Duration now) { sent_.emplace(block, now); }
  void OnLeaderCommitted(const BlockRef& leader, Duration now);
  void OnLeaderCount(int leaders, Duration now) { leaders_[now] = leaders; }

  // Fills in `overall` and `periods`.
  void Report(const Scenario& scenario, Result& result) const;

 private:
  struct Sample {
    Duration began;
    Duration took;
  };

  Measures Between(Duration from, Duration until) const;

  std::map<Ticket, Duration> submitted_;
  std::map<BlockRef, Duration> sent_;
  std::vector<Sample> commits_;
  std::vector<Sample> leader_commits_;
  std::map<Duration, int> leaders_;
};

}  // namespace bowhead::sim
