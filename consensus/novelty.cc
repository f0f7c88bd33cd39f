#include "consensus/novelty.h"

#include <algorithm>

namespace bowhead {

NoveltyBudget::NoveltyBudget(const Chain& chain, bool unlimited)
    : free_from_(unlimited ? 0 : chain.witnesses()),
      per_round_(2 * chain.faults().f),
      relief_max_(per_round_ * chain.parameters().depth),
      relief_(per_round_),
      credit_(chain.size(), per_round_) {}

int NoveltyBudget::Credit(const AuthorSet& sponsors) const {
  int credit = IsFree(sponsors) ? std::max(relief_, 1) : 0;
  for (const ValidatorId sponsor : sponsors) credit = std::max(credit, credit_[sponsor]);
  return credit;
}

bool NoveltyBudget::Charge(const AuthorSet& sponsors, int twins) {
  if (IsFree(sponsors)) return true;
  for (const ValidatorId sponsor : sponsors) {
    if (credit_[sponsor] <= 0) continue;
    credit_[sponsor] -= twins;
    return true;
  }
  return false;
}

void NoveltyBudget::Refill(int64_t rounds) {
  relief_ = per_round_;
  for (int& credit : credit_) {
    credit = static_cast<int>(std::min<int64_t>(per_round_, credit + rounds * per_round_));
  }
}

void NoveltyBudget::Relieve(const AuthorSet& sponsors) {
  for (const ValidatorId sponsor : sponsors) credit_[sponsor] = relief_;
  relief_ = std::min(2 * relief_, relief_max_);
}

}  // namespace bowhead
