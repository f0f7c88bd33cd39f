#include "sim/audit.h"

#include <algorithm>

#include "consensus/dag.h"

namespace bowhead::sim {
namespace {

// A status costs as much as a step, and what it shows moves slowly.
constexpr int64_t kStepsPerStatus = 32;

// Visits the signed messages that travel with their payloads.
template <typename Visitor>
void ForEachParcel(const Message& message, Visitor visit) {
  if (const auto* push = std::get_if<Parcel>(&message)) visit(push->message);
  if (const auto* reply = std::get_if<Fetched>(&message)) {
    for (const Parcel& parcel : reply->parcels) visit(parcel.message);
  }
}

}  // namespace

Audit::Audit(const Scenario& scenario, const Chain& chain, const Timeline& timeline)
    : scenario_(scenario),
      chain_(chain),
      timeline_(timeline),
      roles_(scenario, chain),
      safety_(chain.size()),
      liveness_(scenario, chain),
      schedule_(InitialCheckpoint(chain).state.schedule) {
  const bool twins_possible = !(roles_.byzantine | roles_.amnesic).empty();
  for (const ValidatorId id : chain.everyone()) {
    records_.push_back({StorageChecker(chain, id, twins_possible)});
  }
  meter_.OnLeaderCount(schedule_.leaders, timeline.now());
}

void Audit::OnStart(ValidatorId id, const Recovered& recovered) {
  if (!roles_.correct.Contains(id)) return;
  Record& record = records_[id.value];
  if (std::exchange(record.started, true)) Count(Path::kRestart);
  OnResume(id, recovered.checkpoint);
  if (record.restored) return;
  const auto own = std::ranges::find(recovered.newest, id, &Signed::author);
  safety_.OnRecovered(id, own == recovered.newest.end() ? Round(0) : (*own)->top.round);
}

void Audit::OnResume(ValidatorId id, const Checkpoint& checkpoint) {
  const CommitterState& state = checkpoint.state;
  safety_.OnResume(id, checkpoint);
  liveness_.OnIndex(id, state.index);
  if (state.next_schedule && state.next_schedule->backoff > 0) Count(Path::kResumeAtAnchor);
}

void Audit::OnStop(ValidatorId id, const Replica& replica) {
  if (!roles_.correct.Contains(id)) return;
  liveness_.OnStop(id);
  const ReplicaStatus status = replica.Status();
  OnStatus(id, status);
  Count(Path::kTimeout, status.counters.timeouts);
  Count(Path::kFetch, status.counters.fetches);
  Count(Path::kSkipSent, status.counters.skips_sent);
  Count(Path::kBootstrap, status.counters.bootstraps);
  Count(Path::kReproposal, status.counters.reproposed_requests);
  Count(Path::kDeferral, status.counters.deferrals);
}

void Audit::OnDataLoss(ValidatorId id) { records_[id.value].restored = true; }

void Audit::OnSubmit(ValidatorId id, Ticket ticket) {
  liveness_.OnSubmit(id, ticket, timeline_.now());
  meter_.OnSubmit(ticket, timeline_.now());
}

void Audit::OnStep(ValidatorId id, const Replica& replica, const Effects& effects) {
  if (!roles_.correct.Contains(id)) return;
  if (effects.halt && !roles_.amnesic.Contains(id)) {
    throw Violation("validator {} halts: {}", id.value, *effects.halt);
  }
  OnLedger(id, effects);
  for (const Outcome& outcome : effects.outcomes) {
    liveness_.OnOutcome(outcome.ticket);
    if (outcome.place) {
      safety_.OnReceipt(id, outcome.ticket, *outcome.place);
      meter_.OnReceipt(outcome.ticket, timeline_.now());
    } else {
      Count(Path::kUnknownOutcome);
    }
  }
  Count(Path::kExposure, std::ssize(effects.batch.evidence));
  if (effects.proposal) {
    const auto* drafts = std::get_if<std::vector<Draft>>(&effects.proposal->next);
    if (drafts != nullptr) Count(Path::kRoundsBuiltAtOnce, std::ssize(*drafts) - 1);
  }

  const Dag& dag = replica.dag();
  Record& record = records_[id.value];
  result_.blocks_held_max = std::max(result_.blocks_held_max, dag.size());
  record.storage.OnWindow(
      {dag.lowest(), dag.Frontier(chain_.rule().quorum), dag.highest(), dag.size()},
      timeline_.now());
  if (++record.steps % kStepsPerStatus == 0) OnStatus(id, replica.Status());
  for (const Verdict& verdict : effects.verdicts) {
    const Vertex* first = dag.layer(verdict.slot.round).Of(verdict.slot.leader);
    if (first != nullptr && first->twin != nullptr) Count(Path::kTwinLeader);
  }
}

void Audit::OnLedger(ValidatorId id, const Effects& effects) {
  const Batch& batch = effects.batch;
  if (batch.adopted) OnResume(id, *batch.adopted);
  for (const Verdict& verdict : effects.verdicts) {
    safety_.OnVerdict(id, verdict);
    if (verdict.route > Route::kDirectSkip) Count(Path::kIndirectVerdict);
  }
  bool ledger_grew = false;
  for (const CommitPtr& commit : batch.commits) {
    ledger_grew = safety_.OnCommit(id, commit);
    if (ledger_grew) OnNewCommit(*commit);
    liveness_.OnIndex(id, commit->index);
    meter_.OnLeaderCommitted(commit->leader, timeline_.now());
  }
  for (const Checkpoint& checkpoint : batch.checkpoints) safety_.OnCheckpoint(id, checkpoint);
  if (batch.state) safety_.OnState(id, *batch.state);
  if (ledger_grew) OnNewState(batch.state.value());
}

void Audit::OnNewCommit(const Commit& commit) {
  result_.commits = commit.index.value;
  result_.round = commit.leader.round;
  result_.ledger_digest = commit.digest;
  for (const DeliveredBlock& block : commit.blocks) {
    if (!delivered_.emplace(block.ref.round, block.ref.author).second) Count(Path::kTwinDelivered);
    if (commit.floor > Round(0) && block.ref.round == commit.floor + 1) {
      Count(Path::kDeliveryAtFloor);
    }
  }
}

void Audit::OnNewState(const CommitterState& state) {
  if (state.schedule.leaders == schedule_.leaders && state.schedule.order == schedule_.order)
    return;
  Count(Path::kScheduleChange);
  if (state.schedule.order.size() < schedule_.order.size()) Count(Path::kRotationShrunk);
  schedule_ = state.schedule;
  meter_.OnLeaderCount(schedule_.leaders, timeline_.now());
}

void Audit::OnStatus(ValidatorId id, const ReplicaStatus& status) {
  result_.waiting_bytes_max = std::max(result_.waiting_bytes_max, status.waiting_bytes);
  records_[id.value].storage.OnStatus(status);
}

void Audit::OnSend(ValidatorId id, const Message& message) {
  if (!roles_.correct.Contains(id)) return;
  if (const auto* push = std::get_if<Parcel>(&message)) {
    meter_.OnSend(push->message->top, timeline_.now());
    Record& record = records_[id.value];
    if (std::exchange(record.restored, false)) safety_.Forget(id, record.heard);
  }
  if (const auto* fetch = std::get_if<Fetch>(&message);
      fetch != nullptr && fetch->range && fetch->range->known.empty()) {
    const int64_t rounds = fetch->range->to - fetch->range->from.round + 1;
    Count(rounds == limits::kFetchRoundsMax ? Path::kSweep : Path::kCatchUp);
  }
  if (roles_.amnesic.Contains(id) || records_[id.value].restored) return;
  ForEachParcel(message, [&](const SignedPtr& parcel) {
    if (parcel->author() == id) safety_.OnLetOut(parcel);
  });
}

void Audit::OnReceive(const Message& message) {
  if (const auto* reply = std::get_if<Fetched>(&message)) {
    Count(Path::kBlockFetched, std::ssize(reply->parcels));
  }
  ForEachParcel(message, [&](const SignedPtr& parcel) {
    Round& heard = records_[parcel->author().value].heard;
    heard = std::max(heard, parcel->top.round);
  });
}

void Audit::OnEncoded(ValidatorId id, uint64_t bytes) {
  if (!roles_.correct.Contains(id)) return;
  result_.message_bytes_max = std::max(result_.message_bytes_max, bytes);
  if (bytes > limits::kPeerMessageBytesMax) {
    throw Violation("validator {} sends a message of {} bytes, over the limit", id.value, bytes);
  }
}

void Audit::OnEnd(ValidatorId id, const Replica& replica, const Store& store) {
  if (!roles_.correct.Contains(id)) return;
  OnStop(id, replica);
  for (const CommitIndex index : {store.extent().first_commit, store.last_commit()}) {
    if (const CommitPtr commit = store.ReadCommit(index)) safety_.OnRead(id, *commit);
  }
}

Result Audit::TakeResult() {
  result_.elapsed = timeline_.now();
  meter_.Report(scenario_, result_);
  return std::move(result_);
}

}  // namespace bowhead::sim
