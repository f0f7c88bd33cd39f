#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/validators.h"
#include "consensus/commit.h"
#include "storage/records.h"

namespace bowhead {

enum class Phase { kHandshake, kCatchingUp, kRunning };

struct PeerStatus {
  bool connected = false;
  // Of the newest message seen from it.
  Round round;
  CommitIndex commit_index;
};

// Since this process started.
struct Counters {
  int64_t transactions = 0;
  int64_t timeouts = 0;
  int64_t skips_sent = 0;
  int64_t bootstraps = 0;
  int64_t reproposed_requests = 0;
  int64_t fetches = 0;
  // Twins that were put off because no sponsor had novelty budget left.
  int64_t deferrals = 0;
};

struct ReplicaStatus {
  Phase phase = Phase::kHandshake;
  // Caught up and committing.
  bool ready = false;
  // Of the newest own block.
  Round round;
  // The round that the committee has reached, as far as this validator can tell.
  Round committee_round;
  CommitterState state;
  Extent extent;
  // Why the leader count or the rotation last changed.
  std::string schedule_reason;
  // The authors against which evidence is held.
  AuthorSet equivocators;
  // The peers that the handshake still waits for.
  AuthorSet waiting_for;
  PerValidator<PeerStatus> peers;
  Counters counters;

  // Blocks above the floor, and blocks that wait for their history.
  int64_t blocks_held = 0;
  int64_t waiting_blocks = 0;
  uint64_t waiting_bytes = 0;
};

}  // namespace bowhead
