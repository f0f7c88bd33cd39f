#pragma once

#include <map>
#include <optional>

#include "node/effects.h"
#include "sim/checkers/violation.h"
#include "sim/scenario.h"

namespace bowhead::sim {

// Once the faults are over, each transaction of a correct validator gets its outcome within a
// bound. Within that bound of the end of the load, each such validator is past all that was
// committed until then.
class LivenessChecker {
 public:
  LivenessChecker(const Scenario& scenario, const Chain& chain);

  void OnSubmit(ValidatorId id, Ticket ticket, Duration now);
  void OnOutcome(Ticket ticket) { waiting_.erase(ticket); }
  // The process is gone, and its clients' calls with it.
  void OnStop(ValidatorId id);
  void OnIndex(ValidatorId id, CommitIndex index) { indexes_[id] = index; }

  // Returns whether nothing is owed any more. Throws Violation.
  bool Check(Duration now);

  Duration bound() const { return bound_; }

 private:
  struct Submission {
    ValidatorId validator;
    Duration time;
  };

  AuthorSet bound_to_commit_;
  Duration calm_from_;
  Duration end_;
  Duration bound_;
  std::map<Ticket, Submission> waiting_;
  PerValidator<CommitIndex> indexes_;
  std::optional<CommitIndex> goal_;
};

}  // namespace bowhead::sim
