#pragma once

#include <optional>
#include <string>

#include "consensus/commit.h"
#include "consensus/committer.h"

namespace bowhead {

// What one decided slot yields.
struct Decision {
  Verdict verdict;
  // Null if the slot is skipped.
  CommitPtr commit;
  // If the commit stands at an index where every validator keeps one.
  std::optional<Checkpoint> checkpoint;
  // If the commit is an anchor that changed the leader count or the rotation: how, and why.
  std::string schedule_change;
};

// Turns the DAG into the ledger: it takes the slots in order, linearizes each committed leader's
// history, raises the floor and updates the schedule.
class Sequencer {
 public:
  // Goes on from the checkpoint, and brings the DAG's floor and delivered marks up to it.
  Sequencer(const Chain& chain, Dag& dag, const Checkpoint& checkpoint);
  // Likewise, for a later checkpoint.
  void Adopt(const Checkpoint& checkpoint);

  // Takes the next slot, if it is decided.
  std::optional<Decision> Next();

  const CommitterState& state() const { return state_; }
  // The newest schedule known for a round. A later anchor may yet replace it.
  const Schedule& ScheduleAt(Round round) const;
  // The rounds above this one have had the slots of ScheduleAt(state().leader.round).
  Round unchanged_since() const { return unchanged_since_; }

 private:
  void Extend();
  void Advance();
  CommitPtr Linearize(const Vertex& leader);
  std::string UpdateSchedule(const Vertex& anchor);

  const Chain& chain_;
  Dag& dag_;
  CommitterState state_;
  Round unchanged_since_;
  // The next slot, which is the committer's first.
  Round round_;
  int position_ = 0;
  Committer committer_;
};

}  // namespace bowhead
