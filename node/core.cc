#include "node/core.h"

#include <algorithm>

namespace bowhead {
namespace {

constexpr int kTimeoutsPerReport = 4;
constexpr Duration kProgressPeriod = std::chrono::seconds(1);
constexpr Duration kRefusalPeriod = std::chrono::seconds(10);

SignedPtr NewestBy(ValidatorId author, const std::vector<SignedPtr>& messages) {
  const auto found = std::ranges::find(messages, author, &Signed::author);
  return found == messages.end() ? nullptr : *found;
}

}  // namespace

Replica::Core::Core(const Chain& chain, ValidatorId self, const ReplicaOptions& options,
                    Recovered recovered)
    : chain_(chain),
      self_(self),
      dag_(chain),
      sequencer_(chain, dag_, recovered.checkpoint),
      dossiers_(chain, dag_),
      admission_(chain, dag_, dossiers_, options.unlimited_novelty),
      proposer_(chain, self, dag_, sequencer_, mempool_),
      peers_(chain),
      repair_(chain, dag_, sequencer_, admission_, peers_),
      catch_up_(chain, dag_, peers_),
      bootstrap_(chain, dag_, sequencer_, peers_),
      handshake_(chain, self, options, recovered.suspect, NewestBy(self, recovered.newest)),
      watch_(chain, sequencer_.state()),
      extent_(recovered.extent) {
  for (const Evidence& evidence : recovered.evidence) dossiers_.Expose(evidence);
  for (const SignedPtr& message : recovered.newest) dossiers_.Observe(message);
  dossiers_.TakeFresh();
  announced_equivocators_ = dossiers_.equivocators();
  for (StoredBlock& block : recovered.window) admission_.Restore(std::move(block.parcel));
  proposer_.Start(handshake_.tip(), now_);
}

Effects Replica::Core::Step(Instant now, WallTime wall) {
  now_ = now;
  proposer_.OnDurable(durable_, effects_);
  for (Parcel& parcel : std::exchange(durable_, {})) admission_.Restore(std::move(parcel));
  CollectAdmitted(/*fetched=*/true);
  for (auto& [from, message] : inbox_) {
    std::visit([&, peer = from](auto& body) { Handle(peer, std::move(body)); }, message);
  }
  inbox_.clear();
  Commit();
  while (auto delivery = catch_up_.TakeNext(now)) {
    for (Parcel& parcel : delivery->parcels) Offer(delivery->peer, std::move(parcel), true);
    Commit();
  }

  if (handshake_.Poll(now, effects_)) {
    proposer_.Start(handshake_.tip(), now);
    repair_.OnTip(handshake_.tip(), now);
  }
  PassOnEvidence();
  catch_up_.Poll(now, effects_);
  if (handshake_.done() && !catch_up_.active() && !effects_.halt) {
    proposer_.Poll({peers_.linked(), dossiers_.Exposed(), !committed_at_, now, wall}, effects_);
  }
  WatchForStall();
  Synchronize();
  SendReports();
  // The own record is written with each proposal, which this must not overtake.
  for (SignedPtr& message : dossiers_.TakeSunk()) {
    if (message->author() != self_) effects_.batch.newest.push_back(std::move(message));
  }
  if (effects_.batch.state) {
    effects_.batch.shared = peers_.SharedCommit(self_, sequencer_.state().index);
  }
  return std::exchange(effects_, {});
}

void Replica::Core::Handle(ValidatorId from, Parcel push) {
  if (push.message->author() != from) return;
  const SignedPtr& newest = dossiers_.Newest(from);
  if (!newest || newest->top.round < push.message->top.round) {
    proposer_.pacemaker().OnBlockFrom(from);
  }
  peers_.OnPush(from, *push.message);
  Offer(from, std::move(push), /*fetched=*/false);
}

void Replica::Core::Handle(ValidatorId from, const Report& report) {
  peers_.OnReport(from, report);
  watch_.OnReport(from, report, effects_);
  handshake_.OnReport(from, report, effects_);
  if (report.yours) CheckOwn(*report.yours);
  const bool shunned = dossiers_.Exposed().Contains(from) && !proposer_.starved();
  if (report.tip.author == from && !shunned) repair_.OnTip(report.tip, now_);
}

void Replica::Core::Handle(ValidatorId from, Fetch fetch) {
  effects_.serves.push_back({from, std::move(fetch)});
}

void Replica::Core::Handle(ValidatorId from, Fetched reply) {
  if (catch_up_.OnFetched(from, reply, now_)) return;
  const int64_t held = dag_.size();
  for (const Parcel& parcel : reply.parcels) Offer(from, parcel, /*fetched=*/true);
  repair_.OnFetched(from, reply, dag_.size() - held, now_);
}

void Replica::Core::Handle(ValidatorId from, const CheckpointQuery& query) {
  effects_.serves.push_back({from, query});
}

void Replica::Core::Handle(ValidatorId from, CheckpointOffer offer) {
  if (auto checkpoint = bootstrap_.OnOffer(from, std::move(offer), effects_)) {
    Adopt(*std::move(checkpoint));
  }
}

void Replica::Core::Handle(ValidatorId /*from*/, const Evidence& evidence) {
  CheckOwn(*evidence.first);
  CheckOwn(*evidence.second);
  dossiers_.Expose(evidence);
}

void Replica::Core::Offer(ValidatorId from, Parcel parcel, bool fetched) {
  CheckOwn(*parcel.message);
  // A peer can fetch an own block in the moment between its sync and OnDurable.
  const bool in_flight = handshake_.done() && parcel.message->author() == self_ &&
                         parcel.message->top.round > proposer_.tip().round;
  if (in_flight) return;
  admission_.Offer(std::move(parcel), from);
  CollectAdmitted(fetched);
}

void Replica::Core::CollectAdmitted(bool fetched) {
  Admission::Changes changes = admission_.TakeChanges();
  for (auto& [ref, parcel] : changes.admitted) {
    effects_.batch.blocks.push_back({ref, std::move(parcel)});
  }
  for (const BlockRef& ref : changes.wanted) {
    // A live stream keeps its order, so it will not bring a block that it has gone past.
    const SignedPtr& newest = dossiers_.Newest(ref.author);
    const bool passed = newest && newest->top.round >= ref.round;
    repair_.OnWanted(ref, fetched || passed || !peers_.linked().Contains(ref.author), now_);
  }
  if (!changes.refusal.empty() && now_ >= refusal_notice_at_) {
    refusal_notice_at_ = now_ + kRefusalPeriod;
    effects_.Warn(std::move(changes.refusal));
  }
}

// Once the handshake is over, this process is the only one that may extend the own chain.
void Replica::Core::CheckOwn(const Signed& message) {
  if (message.author() != self_ || !handshake_.done()) return;
  const Round round = std::min(message.top.round, proposer_.tip().round);
  const Vertex* own = dag_.layer(round).Of(self_);
  const bool differs = own != nullptr && round >= message.first_round() &&
                       round >= handshake_.tip().round && dag_.Find(message.At(round)) == nullptr;
  if (message.top.round <= proposer_.promised() && !differs) return;
  effects_.halt = fmt::format(
      "{} is signed with this key, but not by this process. Another process runs with the same "
      "key, or this store is an old copy: make sure that only one runs, then start with --restored",
      message.Name());
}

void Replica::Core::Commit() {
  do {
    CollectAdmitted(/*fetched=*/true);
    while (std::optional<Decision> decision = sequencer_.Next()) Record(*std::move(decision));
  } while (admission_.OnFloor());
}

void Replica::Core::Record(Decision decision) {
  effects_.verdicts.push_back(decision.verdict);
  if (!decision.commit) return;
  const CommitterState& state = sequencer_.state();
  committed_at_ = now_;
  watch_.OnCommit(state, effects_);
  counters_.reproposed_requests +=
      mempool_.OnCommit(*decision.commit, state.floor, effects_.outcomes);
  for (const DeliveredBlock& block : decision.commit->blocks) {
    counters_.transactions += block.payload.count;
  }

  Batch& batch = effects_.batch;
  batch.commits.push_back(std::move(decision.commit));
  batch.state = state;
  if (decision.checkpoint) batch.checkpoints.push_back(*std::move(decision.checkpoint));
  if (!decision.schedule_change.empty()) {
    schedule_reason_ = std::move(decision.schedule_change);
    if (!catch_up_.active()) effects_.Inform(schedule_reason_);
  }
}

// Messages are handled before a step commits, so the batch holds no commit for this to overtake.
void Replica::Core::Adopt(Checkpoint checkpoint) {
  const CommitterState& state = checkpoint.state;
  effects_.Warn(fmt::format(
      "the peers have pruned the commits after {}: adopted their checkpoint, so this node's ledger "
      "now starts at commit {}",
      sequencer_.state().index.value, state.index.value + 1));
  ++counters_.bootstraps;
  sequencer_.Adopt(checkpoint);
  admission_.OnFloor();
  mempool_.Abandon(effects_.outcomes);
  watch_.OnCommit(state, effects_);
  extent_ = {.horizon = state.floor, .first_commit = state.index + 1};
  effects_.batch.adopted = std::move(checkpoint);
}

void Replica::Core::PassOnEvidence() {
  for (Evidence& evidence : dossiers_.TakeFresh()) {
    const ValidatorId author = evidence.first->author();
    if (!announced_equivocators_.Contains(author)) {
      announced_equivocators_.Insert(author);
      effects_.Warn(
          fmt::format("validator {} signed two messages for round {}; the evidence is kept",
                      author.value, RoundOf(evidence).value));
    }
    effects_.sends.push_back({peers_.linked(), evidence});
    effects_.batch.evidence.push_back(std::move(evidence));
  }
  if (newly_linked_.empty()) return;
  for (Evidence& evidence : dossiers_.evidence()) {
    effects_.sends.push_back({newly_linked_, std::move(evidence)});
  }
}

void Replica::Core::WatchForStall() {
  const Round frontier = Frontier();
  const bool lacks_quorum = proposer_.starved() || peers_.CommitteeRound() > frontier;
  if (std::exchange(frontier_, frontier) != frontier || !lacks_quorum) stalls_at_.reset();
  if (!lacks_quorum) return;
  if (stalls_at_ && now_ >= *stalls_at_) {
    stalls_at_.reset();
    admission_.OnStall();
    // The block that the others lack may be this node's.
    report_at_ = now_;
  }
  if (!stalls_at_) stalls_at_ = now_ + chain_.parameters().timeout;
  effects_.WakeBy(*stalls_at_);
}

void Replica::Core::Synchronize() {
  repair_.Poll(catch_up_.active(), now_, effects_);
  bootstrap_.Poll(now_, effects_);
  if (catch_up_.active() && now_ >= progress_notice_at_) {
    progress_notice_at_ = now_ + kProgressPeriod;
    effects_.Inform(fmt::format("catching up: at round {} of {}, commit {}", Frontier().value,
                                peers_.CommitteeRound().value, sequencer_.state().index.value));
  }
}

void Replica::Core::SendReports() {
  AuthorSet receivers = std::exchange(newly_linked_, {});
  if (now_ >= report_at_) {
    receivers = peers_.linked();
    report_at_ = now_ + kTimeoutsPerReport * chain_.parameters().timeout;
  }
  effects_.WakeBy(report_at_);
  const CommitterState& state = sequencer_.state();
  for (const ValidatorId peer : receivers) {
    effects_.sends.push_back({{peer},
                              Report{.commit_index = state.index,
                                     .commit_digest = state.digest,
                                     .frontier = Frontier(),
                                     .horizon = extent_.horizon,
                                     .tip = proposer_.tip(),
                                     .yours = dossiers_.Newest(peer)}});
  }
}

ReplicaStatus Replica::Core::Status() const {
  ReplicaStatus status{
      .phase = !handshake_.done()   ? Phase::kHandshake
               : catch_up_.active() ? Phase::kCatchingUp
                                    : Phase::kRunning,
      .round = proposer_.tip().round,
      .committee_round = std::max(peers_.CommitteeRound(), Frontier()),
      .state = sequencer_.state(),
      .extent = extent_,
      .schedule_reason = schedule_reason_,
      .equivocators = dossiers_.equivocators(),
      .waiting_for = handshake_.waiting_for(),
      .peers = PerValidator<PeerStatus>(chain_.size()),
      .counters = counters_,
      .blocks_held = dag_.size(),
      .waiting_blocks = static_cast<int64_t>(admission_.waiting().size()),
      .waiting_bytes = admission_.waiting().bytes(),
  };
  // An idle committee builds a round a heartbeat, and a faulty leader can cost it two waves.
  const Parameters& parameters = chain_.parameters();
  const Duration patience = 2 * chain_.rule().wave * (parameters.heartbeat + parameters.timeout);
  status.ready =
      status.phase == Phase::kRunning && committed_at_ && now_ < *committed_at_ + patience;
  for (const ValidatorId id : chain_.everyone()) {
    const SignedPtr& newest = dossiers_.Newest(id);
    status.peers[id] = {.connected = peers_.linked().Contains(id),
                        .round = newest ? newest->top.round : Round(0),
                        .commit_index = id == self_ ? status.state.index : peers_[id].commit_index};
  }
  status.counters.timeouts = proposer_.timeouts();
  status.counters.skips_sent = proposer_.skips_sent();
  status.counters.fetches = peers_.fetches();
  status.counters.deferrals = admission_.deferrals();
  return status;
}

}  // namespace bowhead
