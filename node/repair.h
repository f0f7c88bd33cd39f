#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "consensus/admission.h"
#include "consensus/sequencer.h"
#include "node/peers.h"

namespace bowhead {

// Fetches the blocks that are missing near the frontier: those that waiting blocks want, and the
// newest of each peer. A block is asked first of the peers that need it, and then of the others.
// Each peer has one request at a time, so a slow or lying one holds up no other.
class Repair {
 public:
  Repair(const Chain& chain, const Dag& dag, const Sequencer& sequencer, Admission& admission,
         Peers& peers);

  // Unless the block is known to be lost, it gets a short grace to arrive by itself.
  void OnWanted(const BlockRef& ref, bool lost, Instant now);
  // The newest block of its author, which no other block may ever cite.
  void OnTip(const BlockRef& tip, Instant now);
  // Call it once the reply's blocks have been offered, with how many that has admitted.
  void OnFetched(ValidatorId peer, const Fetched& reply, int64_t admitted, Instant now);
  void OnLink(ValidatorId peer);

  // While `catching_up`, blocks above the frontier come by range and are not asked for here.
  void Poll(bool catching_up, Instant now, Effects& effects);

 private:
  struct Errand {
    BlockRef ref;
    int attempts = 0;
  };
  struct Line {
    // To ask for next, each with its Admission::Allowance.
    std::map<BlockRef, int> next;
    // The request that awaits an answer, or 0.
    uint64_t id = 0;
    std::map<BlockRef, int> asked;
    Instant expires_at;
    // Answers are checked free of charge, so a peer whose answer was of no use is left alone.
    Instant rests_until;
    // When to sweep, if the peer stays ahead; and where the sweep goes on.
    Instant sweep_at = kNever;
    std::optional<BlockRef> sweep_from;
    bool sweeping = false;
  };

  AuthorSet SponsorsOf(const BlockRef& ref) const;
  // Returns how long to leave the errand alone.
  Duration Run(Errand& errand, const AuthorSet& sponsors, bool catching_up);
  Fetch RequestFor(const std::map<BlockRef, int>& wanted) const;
  std::optional<Fetch> Sweep(ValidatorId peer, Instant now, Effects& effects);

  const Chain& chain_;
  const Dag& dag_;
  const Sequencer& sequencer_;
  Admission& admission_;
  Peers& peers_;
  Duration timeout_;

  std::multimap<Instant, Errand> agenda_;
  std::set<BlockRef> on_agenda_;
  PerValidator<BlockRef> tips_;
  PerValidator<Line> lines_;
  CommitIndex commit_index_;
};

}  // namespace bowhead
