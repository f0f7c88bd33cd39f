#pragma once

#include <optional>

#include "node/effects.h"
#include "node/replica.h"

namespace bowhead {

// At every start, a validator signs nothing until its peers have said what they last saw from its
// key: a quorum of them if its store is sound, and all of them if the store may be behind.
class Handshake {
 public:
  // `newest` is the newest own message in the store, or null.
  Handshake(const Chain& chain, ValidatorId self, const ReplicaOptions& options, bool suspect,
            SignedPtr newest);

  void OnReport(ValidatorId peer, const Report& report, Effects& effects);
  // Returns true once, when the handshake ends.
  bool Poll(Instant now, Effects& effects);

  bool done() const { return done_; }
  AuthorSet waiting_for() const { return done_ ? AuthorSet() : unheard_; }
  // The block to go on from.
  BlockRef tip() const { return newest_ ? newest_->top : chain_.Genesis(self_); }

 private:
  void Remind(Instant now, Effects& effects);

  const Chain& chain_;
  ValidatorId self_;
  AuthorSet without_;
  SignedPtr newest_;
  bool suspect_;
  bool suspect_stored_;
  AuthorSet unheard_;
  std::optional<Instant> grace_ends_;
  std::optional<Instant> remind_at_;
  bool done_ = false;
};

}  // namespace bowhead
