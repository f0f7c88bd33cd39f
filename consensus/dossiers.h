#pragma once

#include <optional>
#include <vector>

#include "consensus/dag.h"

namespace bowhead {

// What each validator has been seen to sign, kept whatever the floor: its newest message, which it
// asks for when it starts, and the evidence against it if it has equivocated.
class Dossiers {
 public:
  Dossiers(const Chain& chain, const Dag& dag);

  // Notes a verified message, whether or not it is admitted.
  void Observe(const SignedPtr& message);
  void Expose(const Evidence& evidence);

  // Null if nothing was seen.
  const SignedPtr& Newest(ValidatorId author) const { return newest_[author]; }
  std::vector<Evidence> evidence() const;
  const AuthorSet& equivocators() const { return equivocators_; }
  // The equivocators whose pair the floor has yet to pass.
  AuthorSet Exposed() const;

  // The newest messages that the window no longer holds, each once.
  std::vector<SignedPtr> TakeSunk();
  // The evidence that was added since the last call.
  std::vector<Evidence> TakeFresh();

 private:
  const Dag& dag_;
  int depth_;
  PerValidator<SignedPtr> newest_;
  PerValidator<Evidence> evidence_;
  AuthorSet equivocators_;
  AuthorSet unsaved_;
  AuthorSet fresh_;
};

// The highest round that both messages claim.
Round RoundOf(const Evidence& evidence);

}  // namespace bowhead
