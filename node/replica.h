#pragma once

#include <memory>
#include <vector>

#include "consensus/chain.h"
#include "consensus/message.h"
#include "node/effects.h"
#include "node/status.h"
#include "storage/records.h"

namespace bowhead {

class Dag;
class Sequencer;

struct ReplicaOptions {
  // The store may lack something that this key has signed, so the handshake waits for all peers.
  bool restored = false;
  // The record beside the key. A store that is behind it counts as restored.
  Round signed_round;
  // The peers that a restored validator does not wait for.
  AuthorSet without;
  // Lifts the novelty budget, so that a simulation can show what the budget prevents.
  bool unlimited_novelty = false;
};

// One validator, without I/O: it owns no thread, socket, clock, key or random source. The runtime
// and the simulator drive it alike. They report what has happened through the On methods, in any
// number, and then call Step and carry out its effects.
class Replica {
 public:
  // `chain` must outlive the replica.
  Replica(const Chain& chain, ValidatorId self, const ReplicaOptions& options, Recovered recovered);
  ~Replica();

  // `message` has passed Decode and CheckSignatures.
  void OnMessage(ValidatorId from, Message message);
  // Whether messages sent to the peer can now reach it. All links start down.
  void OnLink(ValidatorId peer, bool up);
  // `request` has passed ParseRequest. The driver bounds the bytes that await an outcome.
  void OnSubmit(Ticket ticket, Payload request);
  // What Persist returned for a proposal.
  void OnDurable(std::vector<Parcel> own);
  void OnPruned(const Extent& extent);

  Effects Step(Instant now, WallTime wall);

  ReplicaStatus Status() const;
  std::vector<Evidence> evidence() const;
  const Dag& dag() const;
  const Sequencer& sequencer() const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace bowhead
