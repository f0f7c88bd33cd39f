#pragma once

#include <cstdint>

#include "consensus/chain.h"
#include "storage/engine.h"
#include "storage/records.h"

namespace bowhead {

// What a sound store holds.
struct Verified {
  Extent extent;
  CommitIndex last_commit;
  // Of the last commit; the chain id if there is none.
  Digest digest{};
  int64_t blocks = 0;
  int64_t checkpoints = 0;
  int64_t transactions = 0;
  bool suspect = false;
};

// Reads a whole store that nothing writes to, oldest first, in the memory of one window. Checks
// signatures, payload digests, references, checkpoints and the commit chain. Throws StoreDamage for
// the first damage.
Verified VerifyStore(const Engine& engine, const Chain& chain);

}  // namespace bowhead
