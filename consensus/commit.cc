#include "consensus/commit.h"

#include <algorithm>

namespace bowhead {

Round FloorUnder(const Chain& chain, Round leader) {
  return std::max(Round(0), leader - chain.parameters().depth);
}

Digest CommitDigest(const Digest& previous, const Commit& commit) {
  Hasher hasher("bowhead/commit");
  hasher.Add(previous).Add(commit.index.value).Add(commit.timestamp.time_since_epoch().count());
  for (const DeliveredBlock& block : commit.blocks) hasher.Add(block.ref.digest);
  return hasher.Finish();
}

Checkpoint InitialCheckpoint(const Chain& chain) {
  Schedule schedule{.leaders = chain.parameters().leaders.value_or(1)};
  for (const ValidatorId id : chain.everyone()) schedule.order.push_back(id);
  // As if the last slot of round 0 had just been committed.
  return {.state = {.digest = chain.id(),
                    .leader = chain.Genesis(ValidatorId(0)),
                    .position = schedule.leaders - 1,
                    .schedule = schedule}};
}

// Hashes the values, since Protobuf promises no canonical encoding.
Digest CheckpointDigest(const Checkpoint& checkpoint) {
  Hasher hasher("bowhead/checkpoint");
  const auto add_ref = [&](const BlockRef& ref) {
    hasher.Add(ref.round.value).Add(ref.author.value).Add(ref.digest);
  };
  const auto add_schedule = [&](const Schedule& schedule) {
    hasher.Add(std::ssize(schedule.order));
    for (const ValidatorId id : schedule.order) hasher.Add(id.value);
    hasher.Add(schedule.leaders).Add(schedule.backoff).Add(schedule.start.value);
  };
  const CommitterState& state = checkpoint.state;
  hasher.Add(state.index.value).Add(state.digest).Add(state.timestamp.time_since_epoch().count());
  hasher.Add(state.floor.value).Add(state.position);
  add_ref(state.leader);
  add_schedule(state.schedule);
  add_schedule(state.next_schedule.value_or(Schedule{}));
  for (const BlockRef& ref : checkpoint.delivered) add_ref(ref);
  return hasher.Finish();
}

}  // namespace bowhead
