#include "consensus/sequencer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "consensus/barnacle.h"
#include "consensus/reputation.h"

namespace bowhead {
namespace {

constexpr std::array<ScheduleUpdate, 2> kScheduleUpdates{UpdateLeaderCount, UpdateRotation};

// Far enough apart that a checkpoint outlives the round trips that it takes to adopt one.
int64_t CheckpointSpacing(const Chain& chain) { return std::max(chain.parameters().depth / 2, 32); }

bool SameSlots(const Schedule& one, const Schedule& other) {
  return one.leaders == other.leaders && one.order == other.order;
}

WallTime MedianTimeOfParents(const Dag& dag, const Vertex& block) {
  std::vector<WallTime> times;
  const Layer& below = dag.layer(block.ref.round - 1);
  block.parents.ForEach([&](size_t position) { times.push_back(below[position].timestamp); });
  const auto median = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, median);
  return *median;
}

}  // namespace

Sequencer::Sequencer(const Chain& chain, Dag& dag, const Checkpoint& checkpoint)
    : chain_(chain), dag_(dag), committer_(dag, chain.rule()) {
  Adopt(checkpoint);
}

void Sequencer::Adopt(const Checkpoint& checkpoint) {
  state_ = checkpoint.state;
  unchanged_since_ = state_.schedule.start;
  committer_.Clear();
  dag_.RaiseFloor(state_.floor);
  dag_.MarkDelivered(checkpoint.delivered);
  round_ = state_.leader.round;
  position_ = state_.position;
  Advance();
}

const Schedule& Sequencer::ScheduleAt(Round round) const {
  const auto& next = state_.next_schedule;
  return next && round > next->start ? *next : state_.schedule;
}

// Until the anchor's round is decided, its schedule is extended upward: a slot of that round may
// need an anchor from above the switch, and every validator must use the same one.
void Sequencer::Extend() {
  const Schedule& schedule = ScheduleAt(round_);
  for (auto slot = position_ + static_cast<int64_t>(committer_.size());; ++slot) {
    const Round round = round_ + slot / schedule.leaders;
    if (round >= dag_.highest()) return;
    committer_.Append(schedule.SlotAt(chain_, round, static_cast<int>(slot % schedule.leaders)));
  }
}

void Sequencer::Advance() {
  const Schedule& schedule = ScheduleAt(round_);
  if (++position_ < schedule.leaders) return;
  position_ = 0;
  ++round_;
  if (!SameSlots(schedule, ScheduleAt(round_))) committer_.Clear();
}

std::optional<Decision> Sequencer::Next() {
  Extend();
  if (committer_.size() == 0) return std::nullopt;
  const std::optional<Verdict> verdict = committer_.Decide(0);
  if (!verdict) return std::nullopt;
  committer_.PopFront();

  Decision decision{.verdict = *verdict};
  if (verdict->block) {
    const Vertex& leader = *dag_.Find(*verdict->block);
    const Round previous = state_.leader.round;
    decision.commit = Linearize(leader);
    decision.schedule_change = UpdateSchedule(leader);
    const int64_t spacing = CheckpointSpacing(chain_);
    if (round_.value / spacing > previous.value / spacing) {
      decision.checkpoint = Checkpoint{state_, dag_.Delivered()};
    }
  }
  Advance();
  return decision;
}

CommitPtr Sequencer::Linearize(const Vertex& leader) {
  auto commit = std::make_shared<Commit>(Commit{
      .index = state_.index + 1,
      .timestamp = std::max(state_.timestamp, MedianTimeOfParents(dag_, leader)),
      .leader = leader.ref,
      .floor = state_.floor,
      .blocks = dag_.Deliver(leader),
  });
  commit->digest = CommitDigest(state_.digest, *commit);

  state_.index = commit->index;
  state_.digest = commit->digest;
  state_.timestamp = commit->timestamp;
  state_.floor = FloorUnder(chain_, round_);
  state_.leader = leader.ref;
  state_.position = position_;
  dag_.RaiseFloor(state_.floor);
  return commit;
}

std::string Sequencer::UpdateSchedule(const Vertex& anchor) {
  if (state_.next_schedule && round_ > state_.next_schedule->start) {
    if (!SameSlots(state_.schedule, *state_.next_schedule)) {
      unchanged_since_ = state_.next_schedule->start;
    }
    state_.schedule = *std::exchange(state_.next_schedule, std::nullopt);
  }
  const Schedule& current = state_.schedule;
  const Round first = round_ - *chain_.parameters().interval;
  if (state_.next_schedule || first <= current.start) return {};

  Schedule& next = state_.next_schedule.emplace(current);
  next.start = round_;
  const Cone history(dag_, anchor, first);
  std::vector<std::string> reasons;
  for (const ScheduleUpdate update : kScheduleUpdates) {
    std::string reason = update({chain_, dag_, anchor, history, first, current}, next);
    if (!reason.empty()) reasons.push_back(std::move(reason));
  }
  next.leaders = std::clamp(next.leaders, 1, static_cast<int>(next.order.size()));
  if (SameSlots(current, next)) return {};
  return fmt::format("{} leader{} a round after round {}: {}", next.leaders,
                     next.leaders == 1 ? "" : "s", round_.value, fmt::join(reasons, "; "));
}

}  // namespace bowhead
