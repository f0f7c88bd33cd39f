#pragma once

#include "consensus/chain.h"

namespace bowhead {

// The first block of each author and round is free, as there are only n a round. Any further one is
// novelty, and is paid for by a sponsor: a validator whose block needs it, or that sent it.
//
// Each sponsor may bring 2f twins a round, and saves none up. A skip message is one message however
// many twins it fills, so it may overdraw the budget, by at most the rounds above the floor. What
// f+1 sponsors need is free, since a correct validator has already paid for it.
class NoveltyBudget {
 public:
  NoveltyBudget(const Chain& chain, bool unlimited);

  // How many twins these sponsors can pay for now.
  int Credit(const AuthorSet& sponsors) const;
  // Returns false, and charges nothing, if they have no credit.
  bool Charge(const AuthorSet& sponsors, int twins);

  // The DAG has grown by so many rounds.
  void Refill(int64_t rounds);
  // A timeout has passed without a quorum. Twins that were shown to different validators can keep
  // even correct blocks over any fixed budget, so this cancels debts and doubles the budget each
  // time in a row, up to 2f * depth.
  void Relieve(const AuthorSet& sponsors);

 private:
  bool IsFree(const AuthorSet& sponsors) const { return sponsors.Weight() >= free_from_; }

  int free_from_;
  int per_round_;
  int relief_max_;
  int relief_;
  PerValidator<int> credit_;
};

}  // namespace bowhead
