// The ledger's entries, and the state from which the next one follows.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "consensus/payload.h"
#include "consensus/reference.h"
#include "consensus/schedule.h"

namespace bowhead {

struct DeliveredBlock {
  BlockRef ref;
  Payload payload;
};

struct Commit {
  CommitIndex index;
  Digest digest{};
  WallTime timestamp;
  BlockRef leader;
  // The floor that this commit was made under. All its blocks lie above it.
  Round floor;
  // In the order of delivery, the leader last.
  std::vector<DeliveredBlock> blocks;
};
using CommitPtr = std::shared_ptr<const Commit>;

// The floor that a committed leader of this round sets.
Round FloorUnder(const Chain& chain, Round leader);

// Covers the index, the timestamp and the blocks. The first commit follows the chain id.
Digest CommitDigest(const Digest& previous, const Commit& commit);

// A function of the ledger: every validator has the same state at the same index.
struct CommitterState {
  CommitIndex index;
  Digest digest{};
  WallTime timestamp;
  // The floor of the next commit.
  Round floor;
  // The last committed leader, and its slot's position in its round.
  BlockRef leader;
  int position = 0;
  Schedule schedule;
  // Computed at an anchor, and in force once the anchor's round is decided.
  std::optional<Schedule> next_schedule;

  bool operator==(const CommitterState&) const = default;
};

// All that a validator needs to go on from an index, besides the blocks above the floor.
struct Checkpoint {
  CommitterState state;
  // The blocks above the floor that have been delivered, in rising order.
  std::vector<BlockRef> delivered;

  bool operator==(const Checkpoint&) const = default;
};

// The state before the first commit.
Checkpoint InitialCheckpoint(const Chain& chain);
// What validators attest.
Digest CheckpointDigest(const Checkpoint& checkpoint);

}  // namespace bowhead
