#pragma once

#include <cstdint>
#include <map>

#include "consensus/chain.h"
#include "node/status.h"
#include "sim/checkers/violation.h"

namespace bowhead::sim {

// Bounds what one correct validator holds. For each round of its window that is n first blocks and
// 2f twins for each of n sponsors, with one more that a sponsor's skip message can overdraw. Each
// timeout in a row without a new quorum allows a sponsor twice as many as the one before, up to
// 2f * depth. Every method throws Violation.
class StorageChecker {
 public:
  struct Window {
    Round lowest;
    // The highest round with a quorum, and with any block.
    Round frontier;
    Round highest;
    int64_t blocks = 0;
  };

  // Unless `twins_possible`, each round has at most n blocks, and none may be deferred.
  StorageChecker(const Chain& chain, ValidatorId id, bool twins_possible)
      : chain_(&chain), id_(id), twins_possible_(twins_possible) {}

  void OnWindow(const Window& window, Duration now);
  void OnStatus(const ReplicaStatus& status) const;

 private:
  const Chain* chain_;
  ValidatorId id_;
  bool twins_possible_;

  Round frontier_;
  Duration stalled_from_{0};
  int64_t budgets_next_ = 1;
  // The extra budgets that stalls have granted each sponsor, by the frontier of that time.
  std::map<Round, int64_t> relief_;
};

}  // namespace bowhead::sim
