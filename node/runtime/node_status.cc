#include "node/runtime/node_status.h"

#include "bowhead/v1/ledger.pb.h"

namespace bowhead {
namespace {

const char* NameOf(Phase phase) {
  if (phase == Phase::kHandshake) return "handshake";
  return phase == Phase::kCatchingUp ? "catching-up" : "running";
}

}  // namespace

AuthorSet NodeStatus::OutOfRotation() const {
  return chain->everyone() - replica.state.schedule.Rotation();
}

std::optional<std::string> NodeStatus::Unreadiness() const {
  if (trouble || replica.ready) return trouble;
  if (replica.phase == Phase::kHandshake) {
    return fmt::format("starting: waiting to hear from {} peers", replica.waiting_for.Weight());
  }
  if (replica.phase == Phase::kCatchingUp) {
    return fmt::format("catching up: at round {} of {}", replica.state.leader.round.value,
                       replica.committee_round.value);
  }
  return fmt::format("not committing: at round {}, commit {}", replica.round.value,
                     replica.state.index.value);
}

v1::Status NodeStatus::ToProto() const {
  v1::Status out;
  out.set_validator(self.value);
  out.set_chain_id(std::string(ViewOf(chain->id())));
  out.set_rule(chain->parameters().faults.rule);
  out.set_phase(NameOf(replica.phase));
  out.set_ready(!Unreadiness());
  out.set_round(replica.round.value);
  out.set_commit_index(replica.state.index.value);
  out.set_commit_digest(std::string(ViewOf(replica.state.digest)));
  out.set_first_commit_index(replica.extent.first_commit.value);
  out.set_floor(replica.state.floor.value);
  out.set_horizon(replica.extent.horizon.value);
  out.set_leaders(replica.state.schedule.leaders);
  for (const ValidatorId id : OutOfRotation()) out.add_out_of_rotation(id.value);
  out.set_schedule_reason(replica.schedule_reason);
  out.set_skips_sent(replica.counters.skips_sent);
  for (const ValidatorId id : replica.equivocators) out.add_equivocators(id.value);
  for (const ValidatorId id : replica.waiting_for) out.add_waiting_for(id.value);
  out.set_committee_round(replica.committee_round.value);
  out.set_transactions(replica.counters.transactions);
  out.set_mempool_bytes(mempool_bytes);
  out.set_store_bytes(store_bytes);
  for (const ValidatorId id : chain->everyone() - AuthorSet{self}) {
    v1::Status::Peer& peer = *out.add_peers();
    peer.set_validator(id.value);
    peer.set_connected(replica.peers[id].connected);
    peer.set_round(replica.peers[id].round.value);
    peer.set_commit_index(replica.peers[id].commit_index.value);
  }
  for (const Consumer& consumer : consumers) {
    v1::Status::Consumer& entry = *out.add_consumers();
    entry.set_name(consumer.name);
    entry.set_acknowledged(consumer.acknowledged.value);
  }
  return out;
}

}  // namespace bowhead
