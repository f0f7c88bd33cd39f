#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "storage/reader.h"

namespace bowhead {

// Turns batches and prunings into changes to the engine, and counts the bytes that the store holds.
//
// The count needs no scan. Each checkpoint's milestone records how many of the bytes ever written
// would go if the store were pruned up to it: all but the blocks above its floor.
class Writer {
 public:
  explicit Writer(const Reader& reader);

  void Add(const Batch& batch);
  // Makes the checkpoint the oldest thing in the store.
  void PruneUpTo(const rows::Milestone& base);
  // All that was added and pruned since the last call, for one atomic write.
  Engine::Changes Take();

  const rows::Progress& progress() const { return progress_; }
  uint64_t bytes() const { return progress_.bytes_written - progress_.bytes_pruned; }
  CommitIndex last_commit() const { return last_commit_; }
  // Of the newest checkpoints held, oldest first.
  const std::vector<rows::Milestone>& recent() const { return recent_; }

 private:
  void AddBlock(const StoredBlock& block);
  void AddCheckpoint(const Checkpoint& checkpoint);
  void SetState(const CommitterState& state);
  void Put(std::string key, Bytes row);
  // For rows that stay until they are pruned.
  void PutCounted(std::string key, Bytes row);
  void Erase(Engine::Table table, const std::string& from, const std::string& to);

  Engine::Changes changes_;
  // Of several states in one write, only the last is kept.
  std::optional<CommitterState> unwritten_state_;
  rows::Progress progress_;
  CommitIndex last_commit_;
  std::vector<rows::Milestone> recent_;
  // The bytes of each block above the newest checkpoint's floor, and their sum.
  std::map<BlockRef, uint64_t> window_;
  uint64_t window_bytes_ = 0;
};

}  // namespace bowhead
