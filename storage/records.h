// What a Replica gives its store, and what it gets back at a start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consensus/commit.h"
#include "consensus/signed.h"

namespace bowhead {

// A filled block is stored as the skip message that denotes it.
struct StoredBlock {
  BlockRef ref;
  Parcel parcel;
};

// Changes that reach the disk together or not at all, and in the order of their batches.
struct Batch {
  // The ledger starts anew after this checkpoint, and all at or below its floor is dropped. It is
  // applied before the rest of the batch.
  std::optional<Checkpoint> adopted;
  std::vector<StoredBlock> blocks;
  // Every block that they deliver is in this batch or an earlier one.
  std::vector<CommitPtr> commits;
  // The state after the last of `commits`.
  std::optional<CommitterState> state;
  // Taken at agreed indexes among `commits`.
  std::vector<Checkpoint> checkpoints;
  // Each replaces its author's newest message, which is kept whatever the horizon.
  std::vector<SignedPtr> newest;
  // Each replaces the evidence against its author.
  std::vector<Evidence> evidence;
  // Whether the store may lack something that this key has signed.
  std::optional<bool> suspect;
  // The highest commit that a quorum has reached. It is not stored. The horizon stays below it, as
  // this may be the only store that has the blocks which the others need to get further.
  std::optional<CommitIndex> shared;

  bool empty() const {
    return !adopted && blocks.empty() && commits.empty() && newest.empty() && evidence.empty() &&
           !suspect;
  }
};

// How far back a store reaches.
struct Extent {
  // Blocks at or below this round are gone.
  Round horizon;
  CommitIndex first_commit{1};

  bool operator==(const Extent&) const = default;
};

struct Consumer {
  std::string name;
  CommitIndex acknowledged;
};

struct Recovered {
  // At the last commit written.
  Checkpoint checkpoint;
  // The blocks above its floor, in rising order. Delivered ones come without their payloads.
  std::vector<StoredBlock> window;
  std::vector<SignedPtr> newest;
  std::vector<Evidence> evidence;
  Extent extent;
  bool suspect = false;
};

}  // namespace bowhead
