// One measurement at one rate.
#pragma once

#include <optional>
#include <vector>

#include "cli/testnet_committee.h"
#include "client/load.h"

namespace bowhead {

struct BenchTarget {
  std::vector<Client> submitters;
  std::vector<Client> subscribers;
  // Null if the nodes are not this process's own.
  Testnet* testnet = nullptr;
};

// What a group of subscribers read.
struct Reading {
  // Transactions a second for each, on average.
  double tps = 0;
  int failed = 0;
};

struct Trial {
  double rate = 0;
  Seconds duration;
  LoadTally tally;
  // Spent in the window.
  std::optional<Seconds> nodes_cpu;
  Seconds own_cpu;
  std::optional<Reading> live;

  double tps() const { return tally.received / duration.count(); }
  // Never sent, because a node held the client back, or left without an answer.
  int64_t unanswered() const {
    return tally.offered - tally.latencies.count() - tally.refused - tally.failed;
  }
};

// Both throw Error on a signal, or if a validator of the testnet ends.
Trial RunTrial(const BenchTarget& target, const LoadOptions& options, StopSignals& signals);
// The subscribers read all that their nodes hold.
Reading Replay(const BenchTarget& target, StopSignals& signals);

}  // namespace bowhead
