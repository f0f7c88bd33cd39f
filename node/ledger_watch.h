#pragma once

#include <deque>
#include <optional>

#include "node/effects.h"

namespace bowhead {

// Compares the own commit digests with those that peers report. If f+1 peers differ, a correct one
// does, and the node stops rather than serve a forked ledger.
class LedgerWatch {
 public:
  LedgerWatch(const Chain& chain, const CommitterState& state);

  // `state` follows the previous one, or is an adopted checkpoint's.
  void OnCommit(const CommitterState& state, Effects& effects);
  void OnReport(ValidatorId peer, const Report& report, Effects& effects);

 private:
  void Compare(ValidatorId peer, const Attestation& claim, Effects& effects);

  const Chain& chain_;
  // The digests of the newest commits, up to `last_`.
  std::deque<Digest> digests_;
  CommitIndex last_;
  // A claim by each peer in `ahead_`, for an index that is yet to come.
  PerValidator<Attestation> claims_;
  AuthorSet ahead_;
  AuthorSet differing_;
};

}  // namespace bowhead
