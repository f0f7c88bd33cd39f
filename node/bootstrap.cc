#include "node/bootstrap.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

// How long the node goes without a commit before it gives up on catching up, if no peer claims to
// hold what it needs; and how long without gaining on the committee, if one does.
constexpr int kTimeoutsWithoutSource = 2;
constexpr int kTimeoutsWithoutGain = 16;
constexpr int kTimeoutsPerQuery = 2;

}  // namespace

Bootstrap::Bootstrap(const Chain& chain, const Dag& dag, const Sequencer& sequencer,
                     const Peers& peers)
    : chain_(chain), dag_(dag), sequencer_(sequencer), peers_(peers), attestations_(chain.size()) {}

void Bootstrap::Poll(Instant now, Effects& effects) {
  const CommitterState& state = sequencer_.state();
  AuthorSet pruned;
  bool has_source = false;
  for (const ValidatorId peer : peers_.linked()) {
    if (peers_[peer].commit_index <= state.index) continue;
    if (peers_[peer].horizon > state.floor) pruned.Insert(peer);
    has_source |= peers_[peer].horizon <= dag_.Frontier(chain_.rule().quorum);
  }
  if (pruned.Weight() < chain_.witnesses()) {
    trial_.reset();
    seeking_ = false;
    return;
  }

  const int64_t lag = peers_.CommitteeRound() - state.leader.round;
  if (!trial_) trial_ = {lag, now, state.index, now};
  if (lag < trial_->lag) *trial_ = {lag, now, trial_->index, trial_->committed_at};
  if (state.index > trial_->index) *trial_ = {trial_->lag, trial_->gained_at, state.index, now};
  const Duration timeout = chain_.parameters().timeout;
  const Instant give_up_at = has_source ? trial_->gained_at + kTimeoutsWithoutGain * timeout
                                        : trial_->committed_at + kTimeoutsWithoutSource * timeout;
  seeking_ = now >= give_up_at;
  if (seeking_ && now >= query_at_) {
    effects.sends.push_back({peers_.linked(), CheckpointQuery{}});
    query_at_ = now + kTimeoutsPerQuery * timeout;
    requested_ = {};
  }
  effects.WakeBy(seeking_ ? query_at_ : give_up_at);
}

std::optional<Checkpoint> Bootstrap::OnOffer(ValidatorId peer, CheckpointOffer offer,
                                             Effects& effects) {
  if (!seeking_) return std::nullopt;
  if (offer.checkpoint && offer.checkpoint->state.index > sequencer_.state().index) {
    const Attestation given{offer.checkpoint->state.index, CheckpointDigest(*offer.checkpoint)};
    if (Attesters(given).Weight() >= chain_.witnesses()) {
      trial_.reset();
      seeking_ = false;
      std::ranges::fill(attestations_, std::vector<Attestation>());
      return std::move(offer.checkpoint);
    }
  }
  attestations_[peer] = std::move(offer.attestations);
  AskForBest(effects);
  return std::nullopt;
}

AuthorSet Bootstrap::Attesters(const Attestation& attestation) const {
  AuthorSet attesters;
  for (const ValidatorId peer : chain_.everyone()) {
    if (std::ranges::count(attestations_[peer], attestation) > 0) attesters.Insert(peer);
  }
  return attesters;
}

// Any f+1 attesters include one that will answer, so no liar can hold the node up.
void Bootstrap::AskForBest(Effects& effects) {
  CommitIndex best = std::max(requested_, sequencer_.state().index);
  AuthorSet holders;
  for (const std::vector<Attestation>& offered : attestations_) {
    for (const Attestation& attestation : offered) {
      if (attestation.index <= best) continue;
      const AuthorSet attesters = Attesters(attestation);
      if (attesters.Weight() < chain_.witnesses()) continue;
      best = attestation.index;
      holders = attesters;
    }
  }
  if (holders.empty()) return;
  requested_ = best;
  effects.sends.push_back({holders, CheckpointQuery{best}});
}

}  // namespace bowhead
