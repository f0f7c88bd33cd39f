#include "sim/checkers/storage.h"

#include <algorithm>
#include <utility>

namespace bowhead::sim {

void StorageChecker::OnWindow(const Window& window, Duration now) {
  const Parameters& parameters = chain_->parameters();
  for (; now >= stalled_from_ + parameters.timeout; stalled_from_ += parameters.timeout) {
    relief_[frontier_] += budgets_next_;
    budgets_next_ = std::min<int64_t>(2 * budgets_next_, parameters.depth);
  }
  if (std::exchange(frontier_, window.frontier) != window.frontier) {
    stalled_from_ = now;
    budgets_next_ = 1;
  }
  relief_.erase(relief_.begin(), relief_.lower_bound(window.lowest - 1));

  const int64_t rounds = window.highest - window.lowest + 1;
  int64_t bound = rounds * chain_->size();
  if (twins_possible_ && window.blocks > bound) {
    int64_t budgets = rounds;
    for (const auto& [round, granted] : relief_) budgets += granted;
    bound += chain_->size() * (rounds + budgets * 2 * chain_->faults().f);
  }
  if (window.blocks > bound) {
    throw Violation("validator {} holds {} blocks in {} rounds, over the bound of {}", id_.value,
                    window.blocks, rounds, bound);
  }
}

void StorageChecker::OnStatus(const ReplicaStatus& status) const {
  const uint64_t bound = chain_->size() * limits::kWaitingBytesPerSponsorMax;
  if (status.waiting_bytes > bound) {
    throw Violation("validator {} holds {} bytes of waiting blocks, over the bound of {}",
                    id_.value, status.waiting_bytes, bound);
  }
  if (!twins_possible_ && status.counters.deferrals > 0) {
    throw Violation("validator {} defers a block, though nobody has signed twice", id_.value);
  }
}

}  // namespace bowhead::sim
