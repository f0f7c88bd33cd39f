#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "consensus/sequencer.h"
#include "consensus/tally.h"
#include "pacemaker/parents.h"

namespace bowhead {

// When to build on a round of which a quorum is held.
//
// ViewPace waits out the timeout in every round. The reactive pacemaker waits only for the blocks
// that the commit rule needs: the leaders', and enough votes to certify. It gives a round's first
// slot the full timeout, which liveness needs, and the others a short wait. Under both, a validator
// that is behind builds at once, and an idle one waits for the heartbeat.
class Pacemaker {
 public:
  Pacemaker(const Chain& chain, const Dag& dag, const Sequencer& sequencer);

  // The own block of `round` is being made now.
  void Enter(Round round, Instant now);
  // The validator has sent a block, so it is worth waiting for again.
  void OnBlockFrom(ValidatorId author);

  // Whether f+1 validators have built on `round`. One would not do: a Byzantine validator could
  // then rush everyone past every leader.
  bool IsBehind(Round round) const;
  // When to build on the round entered; `now` or earlier for at once. Only `reachable` validators
  // are waited for. Without `has_work`, there is nothing to propose or to deliver.
  Instant BuildAt(const Parents& parents, const AuthorSet& reachable, bool has_work, Instant now);

  int64_t timeouts() const { return timeouts_; }

 private:
  Duration Timeout() const;
  Instant ReactiveDeadline(const Parents& parents, const AuthorSet& reachable, Instant now);
  // Those of `expected` whose blocks the slots at this position still need.
  AuthorSet Awaited(int position, const Parents& parents, const AuthorSet& expected);

  const Chain& chain_;
  const Dag& dag_;
  const Sequencer& sequencer_;

  Round round_;
  Instant entered_at_;
  std::optional<Instant> quorum_at_;
  // A moving average of the time from entering a round to holding its quorum.
  Duration round_time_{0};
  // The slots that this round's blocks vote on, by position.
  std::vector<Tally> ballots_;

  // The validators that have let a wait run out, and have sent no block since. Missing a short wait
  // must not cost a slow but correct leader its full one.
  AuthorSet missed_full_;
  AuthorSet missed_short_;
  int64_t timeouts_ = 0;
};

}  // namespace bowhead
