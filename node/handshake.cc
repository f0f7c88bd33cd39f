#include "node/handshake.h"

#include <utility>

#include "node/peers.h"

namespace bowhead {
namespace {

constexpr Duration kFirstReminder = std::chrono::seconds(2);
constexpr Duration kReminderPeriod = std::chrono::seconds(15);

}  // namespace

Handshake::Handshake(const Chain& chain, ValidatorId self, const ReplicaOptions& options,
                     bool suspect, SignedPtr newest)
    : chain_(chain),
      self_(self),
      without_(options.without),
      newest_(std::move(newest)),
      suspect_(suspect || options.restored || options.signed_round > tip().round),
      suspect_stored_(suspect),
      unheard_(chain.everyone() - AuthorSet{self}) {}

void Handshake::OnReport(ValidatorId peer, const Report& report, Effects& effects) {
  if (done_) return;
  unheard_.Erase(peer);
  const SignedPtr& seen = report.yours;
  if (!seen || seen->author() != self_ || seen->top.round <= tip().round) return;
  if (!std::exchange(suspect_, true)) {
    effects.Warn(fmt::format("the store is behind: it ends at round {}, but validator {} holds {}",
                             tip().round.value, peer.value, seen->Name()));
  }
  newest_ = seen;
  effects.batch.newest.push_back(seen);
}

bool Handshake::Poll(Instant now, Effects& effects) {
  if (done_) return false;
  if (suspect_ && chain_.size() == 1) {
    effects.halt =
        "the store is missing, damaged or behind, and a committee of one has no peer to tell what "
        "it has signed. Put the complete store back, or start a new chain";
    return false;
  }
  // So that a restart does not cut the wait short.
  if (suspect_ && !std::exchange(suspect_stored_, true)) effects.batch.suspect = true;

  const bool has_quorum = (chain_.everyone() - unheard_).Weight() >= chain_.rule().quorum;
  if (has_quorum && (!suspect_ || (unheard_ - without_).empty())) {
    if (!grace_ends_) grace_ends_ = now + chain_.parameters().timeout;
    done_ = unheard_.empty() || now >= *grace_ends_;
    if (!done_) effects.WakeBy(*grace_ends_);
  } else {
    Remind(now, effects);
  }
  if (done_ && suspect_) {
    effects.batch.suspect = false;
    effects.Inform(
        fmt::format("the peers have answered: this key last signed round {}", tip().round.value));
  }
  return done_;
}

void Handshake::Remind(Instant now, Effects& effects) {
  if (!remind_at_) remind_at_ = now + kFirstReminder;
  if (now >= *remind_at_) {
    remind_at_ = now + kReminderPeriod;
    effects.Warn(
        suspect_
            ? fmt::format("waiting for {}: the store may lack blocks that this key has signed, so "
                          "every peer must say what it has seen. Start them or, if one is gone for "
                          "good, run again with --without ID",
                          NameValidators(unheard_))
            : fmt::format("waiting for {}: {} validators must be up before this one signs. Start "
                          "them, or check their addresses in the committee file",
                          NameValidators(unheard_), chain_.rule().quorum));
  }
  effects.WakeBy(*remind_at_);
}

}  // namespace bowhead
