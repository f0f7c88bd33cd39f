#include "node/ledger_watch.h"

#include "node/peers.h"

namespace bowhead {
namespace {

constexpr size_t kDigestsKept = 16384;

}  // namespace

LedgerWatch::LedgerWatch(const Chain& chain, const CommitterState& state)
    : chain_(chain), digests_{state.digest}, last_(state.index), claims_(chain.size()) {}

void LedgerWatch::OnCommit(const CommitterState& state, Effects& effects) {
  if (state.index != last_ + 1) digests_.clear();
  if (digests_.size() == kDigestsKept) digests_.pop_front();
  digests_.push_back(state.digest);
  last_ = state.index;
  for (const ValidatorId peer : ahead_) {
    if (claims_[peer].index > last_) continue;
    ahead_.Erase(peer);
    Compare(peer, claims_[peer], effects);
  }
}

void LedgerWatch::OnReport(ValidatorId peer, const Report& report, Effects& effects) {
  const Attestation claim{report.commit_index, report.commit_digest};
  if (claim.index <= last_) {
    Compare(peer, claim, effects);
  } else if (!ahead_.Contains(peer)) {
    ahead_.Insert(peer);
    claims_[peer] = claim;
  }
}

void LedgerWatch::Compare(ValidatorId peer, const Attestation& claim, Effects& effects) {
  const int64_t age = last_ - claim.index;
  if (age >= std::ssize(digests_) || digests_[digests_.size() - 1 - age] == claim.digest) return;
  if (differing_.Contains(peer)) return;
  differing_.Insert(peer);
  effects.Warn(fmt::format("validator {} reports another digest for commit {}", peer.value,
                           claim.index.value));
  if (differing_.Weight() < chain_.witnesses()) return;
  effects.halt = fmt::format(
      "this ledger differs from that of {}, at or before commit {}. Keep the store for analysis, "
      "and check it with `bowhead db verify`",
      NameValidators(differing_), claim.index.value);
}

}  // namespace bowhead
