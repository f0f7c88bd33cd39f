#pragma once

#include <cstdint>
#include <string>

#include "node/effects.h"

namespace bowhead {

// Which peers can be reached, and where each claims to stand. Any single claim may be a lie.
class Peers {
 public:
  struct Claim {
    CommitIndex commit_index;
    Round frontier;
    Round horizon;
  };

  explicit Peers(const Chain& chain) : chain_(chain), claims_(chain.size()) {}

  void OnLink(ValidatorId peer, bool up);
  void OnReport(ValidatorId peer, const Report& report);
  void OnPush(ValidatorId peer, const Signed& message);

  const AuthorSet& linked() const { return linked_; }
  const Claim& operator[](ValidatorId peer) const { return claims_[peer]; }
  // The highest frontier that f+1 peers claim, and that a correct validator has therefore reached.
  Round CommitteeRound() const;
  // The highest commit that a quorum claims, if this node is at `own`.
  CommitIndex SharedCommit(ValidatorId self, CommitIndex own) const;

  // Sends the fetch under a new id, and returns that.
  uint64_t Ask(ValidatorId peer, Fetch fetch, Effects& effects);
  int64_t fetches() const { return fetches_; }

 private:
  const Chain& chain_;
  AuthorSet linked_;
  PerValidator<Claim> claims_;
  int64_t fetches_ = 0;
};

// As in "validators 1, 3", for the log.
std::string NameValidators(const AuthorSet& validators);

}  // namespace bowhead
