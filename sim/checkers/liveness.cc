#include "sim/checkers/liveness.h"

#include <algorithm>

#include "config/units.h"

namespace bowhead::sim {
namespace {

// The pacemaker's timeout can have backed off 64-fold when the calm begins.
constexpr int kTimeoutsPerRound = 64;

Duration BoundOf(const Scenario& scenario, const Chain& chain) {
  Duration hop = scenario.DelayMax() + scenario.disk;
  for (const Fault& fault : scenario.faults) {
    const bool delays = fault.kind == Fault::Kind::kSlowDisk || fault.kind >= Fault::Kind::kSlow;
    if (delays && fault.until == kForever) hop += fault.by;
  }
  const Parameters& parameters = chain.parameters();
  // An idle committee passes each faulty leader at a heartbeat a round.
  const int faulty = chain.faults().f + chain.faults().c;
  return chain.rule().wave * (kTimeoutsPerRound * std::max(parameters.timeout, hop) +
                              (faulty + 2) * parameters.heartbeat);
}

}  // namespace

LivenessChecker::LivenessChecker(const Scenario& scenario, const Chain& chain)
    : calm_from_(scenario.CalmFrom()),
      end_(std::max(calm_from_, scenario.duration)),
      bound_(BoundOf(scenario, chain)),
      indexes_(chain.size()) {
  const Roles roles(scenario, chain);
  bound_to_commit_ = roles.correct - roles.gone;
}

void LivenessChecker::OnSubmit(ValidatorId id, Ticket ticket, Duration now) {
  if (bound_to_commit_.Contains(id)) waiting_.emplace(ticket, Submission{id, now});
}

void LivenessChecker::OnStop(ValidatorId id) {
  std::erase_if(waiting_, [&](const auto& entry) { return entry.second.validator == id; });
}

bool LivenessChecker::Check(Duration now) {
  if (!waiting_.empty()) {
    const auto& [ticket, oldest] = *waiting_.begin();
    if (now > std::max(oldest.time, calm_from_) + bound_) {
      throw Violation(
          "transaction {}, given to validator {} at {}, is not committed after {} of calm", ticket,
          oldest.validator.value, FormatDuration(oldest.time), FormatDuration(bound_));
    }
  }
  if (now < end_) return false;
  if (!goal_) goal_ = *std::max_element(indexes_.begin(), indexes_.end()) + 1;
  for (const ValidatorId id : bound_to_commit_) {
    if (indexes_[id] >= *goal_) continue;
    if (now <= end_ + bound_) return false;
    throw Violation("validator {} is at commit {} and has not reached {} after {} of calm",
                    id.value, indexes_[id].value, goal_->value, FormatDuration(bound_));
  }
  return waiting_.empty();
}

}  // namespace bowhead::sim
