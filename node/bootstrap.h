#pragma once

#include <optional>
#include <vector>

#include "consensus/sequencer.h"
#include "node/peers.h"

namespace bowhead {

// For a node that is behind its peers' horizons: finds a checkpoint that f+1 of them attest. That
// leaves a gap in the node's ledger, so it is tried only once catching up is seen not to work.
class Bootstrap {
 public:
  Bootstrap(const Chain& chain, const Dag& dag, const Sequencer& sequencer, const Peers& peers);

  // Returns the checkpoint to adopt, if this offer completes one.
  std::optional<Checkpoint> OnOffer(ValidatorId peer, CheckpointOffer offer, Effects& effects);
  void Poll(Instant now, Effects& effects);

 private:
  AuthorSet Attesters(const Attestation& attestation) const;
  void AskForBest(Effects& effects);

  const Chain& chain_;
  const Dag& dag_;
  const Sequencer& sequencer_;
  const Peers& peers_;

  // Set while f+1 peers have pruned what this node may need.
  struct Trial {
    // The least lag seen, in rounds, and when that and the commit index last improved.
    int64_t lag = 0;
    Instant gained_at;
    CommitIndex index;
    Instant committed_at;
  };
  std::optional<Trial> trial_;
  bool seeking_ = false;
  Instant query_at_;
  PerValidator<std::vector<Attestation>> attestations_;
  // Asked for whole, since the last query.
  CommitIndex requested_;
};

}  // namespace bowhead
