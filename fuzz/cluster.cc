#include "fuzz/cluster.h"

#include <utility>

#include "fuzz/target.h"

namespace bowhead {

Cluster::Cluster(const TestChain& chain, uint64_t retain_bytes)
    : chain_(chain), retain_bytes_(retain_bytes), nodes_(chain.size() - 1) {
  for (ValidatorId id; id < faulty(); ++id) {
    Store::Format(nodes_[id.value].engine, chain, id, /*suspect=*/false);
    nodes_[id.value].linked = chain.everyone() - AuthorSet{id};
    Restart(id);
  }
}

void Cluster::Restart(ValidatorId id) {
  Node& node = nodes_[id.value];
  node.store = std::make_unique<Store>(node.engine, chain_, id, retain_bytes_);
  node.replica = std::make_unique<Replica>(chain_, id, ReplicaOptions(), node.store->Recover());
  for (const ValidatorId peer : node.linked) SetLink(id, peer, true);
}

void Cluster::SetLink(ValidatorId one, ValidatorId other, bool up) {
  for (const auto& [id, peer] : {std::pair(one, other), {other, one}}) {
    if (id == peer || id == faulty() || !nodes_[id.value].replica) continue;
    Node& node = nodes_[id.value];
    up ? node.linked.Insert(peer) : node.linked.Erase(peer);
    node.replica->OnLink(peer, up);
  }
}

void Cluster::Submit(ValidatorId to) {
  ++tickets_;
  nodes_[to.value].replica->OnSubmit(tickets_, Pack({std::to_string(tickets_)}));
}

void Cluster::Inject(ValidatorId to, const Message& message) {
  try {
    nodes_[to.value].inbox.emplace_back(faulty(), Decode(chain_, Flatten(Encode(message))));
  } catch (const InvalidInput&) {
    return;
  }
}

void Cluster::Post(ValidatorId from, const AuthorSet& to, const Message& message) {
  const Message decoded = Decode(chain_, Flatten(Encode(message)));
  for (const ValidatorId peer : to& nodes_[from.value].linked) {
    if (peer != faulty()) {
      nodes_[peer.value].inbox.emplace_back(from, decoded);
    } else if (const auto* fetch = std::get_if<Fetch>(&decoded)) {
      nodes_[from.value].asked = *fetch;
    }
  }
}

void Cluster::Tick(Duration time) {
  now_ += time;
  for (Node& node : nodes_) {
    for (auto& [from, message] : std::exchange(node.inbox, {})) {
      node.replica->OnMessage(from, std::move(message));
    }
  }
  for (ValidatorId id; id < faulty(); ++id) Step(id);
}

void Cluster::Step(ValidatorId id) {
  Node& node = nodes_[id.value];
  const Signer blank = [](const Digest&) { return Signature{}; };
  // A few proposals in a row at most, so that a tick ends even if the replica never rests.
  for (int turn = 0; turn < 4; ++turn) {
    Effects effects = node.replica->Step(now_, WallTime());
    Require(!effects.halt, effects.halt.value_or(""));
    Require(effects.wake_at > now_, "a replica asks to be woken only in the future");
    for (const CommitPtr& commit : effects.batch.commits) Check(*commit);
    node.replica->OnDurable(
        Persist(*node.store, chain_, blank, {std::move(effects.batch)}, effects.proposal));
    node.store->Prune();
    node.replica->OnPruned(node.store->extent());
    for (const Send& send : effects.sends) Post(id, send.to, send.message);
    for (const Serve& serve : effects.serves)
      Post(id, {serve.peer}, node.store->Answer(serve.query));
    if (!effects.proposal) break;
  }
  Require((node.replica->Status().equivocators - AuthorSet{faulty()}).empty(),
          "no correct validator is exposed");
}

void Cluster::Check(const Commit& commit) {
  const auto [agreed, first] = ledger_.emplace(commit.index, commit.digest);
  Require(agreed->second == commit.digest, "all ledgers agree");
  for (const DeliveredBlock& block : commit.blocks) {
    if (!first || block.ref.author == faulty()) continue;
    for (const std::string& transaction : Unpack(block.payload)) {
      Require(delivered_.insert(transaction).second, "no transaction is delivered twice");
    }
  }
}

}  // namespace bowhead
