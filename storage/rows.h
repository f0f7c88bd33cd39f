// The values of the store, whose wire forms are in proto/bowhead/v1/storage.proto. Every Decode
// throws StoreDamage, naming the row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "consensus/commit.h"
#include "consensus/signed.h"
#include "storage/records.h"

namespace bowhead::rows {

struct Progress {
  Extent extent;
  uint64_t bytes_written = 0;
  uint64_t bytes_pruned = 0;
  bool suspect = false;
};

// What attesting and pruning need to know of a checkpoint, without reading it.
struct Milestone {
  CommitIndex index;
  Round floor;
  Digest digest{};
  // What `bytes_pruned` becomes if the store is pruned up to here.
  uint64_t bytes_below = 0;
};

// A block without its payload.
struct Block {
  BlockRef ref;
  SignedPtr message;
  uint64_t payload_bytes = 0;
  int64_t transactions = 0;
};

Bytes Encode(const Progress& progress);
Bytes Encode(const Milestone& milestone);
Bytes Encode(const std::vector<Milestone>& milestones);
Bytes Encode(const Parcel& parcel);
Bytes Encode(const Commit& commit);
Bytes Encode(const CommitterState& state);
Bytes Encode(const Checkpoint& checkpoint);
Bytes Encode(const Signed& message);
Bytes Encode(const Evidence& evidence);
Bytes EncodeConsumer(CommitIndex acknowledged);

Progress DecodeProgress(std::string_view row);
Milestone DecodeMilestone(std::string_view row);
std::vector<Milestone> DecodeMilestones(std::string_view row);
// Checks that the message stands for `ref`.
Block DecodeBlock(const Chain& chain, const BlockRef& ref, std::string_view row);
// Much cheaper than DecodeBlock.
uint64_t DecodePayloadBytes(const BlockRef& ref, std::string_view row);
// Its payloads have their counts, but no bytes.
Commit DecodeCommit(const Chain& chain, CommitIndex index, std::string_view row);
CommitterState DecodeState(const Chain& chain, std::string_view row);
Checkpoint DecodeCheckpoint(const Chain& chain, CommitIndex index, std::string_view row);
SignedPtr DecodeNewest(const Chain& chain, std::string_view row);
Evidence DecodeEvidence(const Chain& chain, std::string_view row);
CommitIndex DecodeConsumer(std::string_view row);

// For messages, as in "block 1f2e3d4c of validator 2 in round 17".
std::string Name(const BlockRef& ref);

}  // namespace bowhead::rows
