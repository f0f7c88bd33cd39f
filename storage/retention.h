// How far to prune. The horizon moves from checkpoint to checkpoint, so the oldest commit held
// always has its blocks, and a digest to follow.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/reader.h"
#include "storage/writer.h"

namespace bowhead {

// With less room than this on the disk, neither the slowest consumers nor a lagging quorum hold the
// horizon back.
inline constexpr uint64_t kDiskReserveBytes = 512 * limits::kMiB;

struct Pruning {
  // None if nothing can go yet.
  std::optional<rows::Milestone> base;
  // The consumers that lose commits by it.
  std::vector<std::string> dropped;
};

// For a store that is over its budget. The two newest checkpoints stay in any case, so that a
// joiner that was offered one has time to fetch its window.
Pruning PlanPruning(const Engine& engine, const Reader& reader, const Writer& writer,
                    std::vector<Consumer> consumers, CommitIndex shared, uint64_t retain_bytes);

}  // namespace bowhead
