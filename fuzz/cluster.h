#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "node/replica.h"
#include "sim/memory_engine.h"
#include "tests/support/test_chain.h"

namespace bowhead {

// Correct Replicas with stores in memory, around one faulty member, the last, which the caller
// plays. It throws if a Replica halts, sends what a peer would refuse, blames a correct validator,
// delivers a transaction twice or leaves the common ledger.
class Cluster {
 public:
  Cluster(const TestChain& chain, uint64_t retain_bytes);

  ValidatorId faulty() const { return ValidatorId(chain_.size() - 1); }
  const Replica& replica(ValidatorId id) const { return *nodes_[id.value].replica; }
  const Store& store(ValidatorId id) const { return *nodes_[id.value].store; }
  // The last request for blocks that the validator sent the faulty member.
  const Fetch& asked(ValidatorId id) const { return nodes_[id.value].asked; }
  int64_t commits() const { return std::ssize(ledger_); }

  // One message delay: all that is in flight arrives, and every replica takes a step.
  void Tick(Duration time);
  // From the faulty member. What does not decode is dropped, as a node would drop it.
  void Inject(ValidatorId to, const Message& message);
  void Submit(ValidatorId to);
  void SetLink(ValidatorId one, ValidatorId other, bool up);
  // Messages on their way to the validator are lost.
  void Drop(ValidatorId to) { nodes_[to.value].inbox.clear(); }
  void Restart(ValidatorId id);

 private:
  struct Node {
    sim::MemoryEngine engine;
    std::unique_ptr<Store> store;
    std::unique_ptr<Replica> replica;
    AuthorSet linked;
    std::vector<std::pair<ValidatorId, Message>> inbox;
    Fetch asked;
  };

  void Step(ValidatorId id);
  void Post(ValidatorId from, const AuthorSet& to, const Message& message);
  void Check(const Commit& commit);

  const TestChain& chain_;
  uint64_t retain_bytes_;
  std::deque<Node> nodes_;
  Instant now_;
  Ticket tickets_ = 0;
  std::map<CommitIndex, Digest> ledger_;
  std::set<std::string> delivered_;
};

}  // namespace bowhead
