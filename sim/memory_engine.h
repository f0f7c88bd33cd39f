#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "storage/engine.h"

namespace bowhead::sim {

class WriteFailure : public Error {
 public:
  WriteFailure() : Error("the disk failed a write") {}
};

// A disk that forgets what was not synced. A copy of it is a backup.
class MemoryEngine : public Engine {
 public:
  void Write(const Changes& changes, bool sync) override;
  std::optional<Bytes> Get(Table table, std::string_view key) const override;
  void Scan(std::string_view from, std::string_view to, const Visitor& visit) const override;
  uint64_t FreeBytes() const override { return UINT64_MAX; }

  // While set, a write is applied but never synced, and throws WriteFailure.
  void set_failing(bool failing) { failing_ = failing; }
  int unsynced_writes() const { return static_cast<int>(unsynced_.size()); }
  // Undoes the last `count` writes, which must be unsynced. The others are then on the disk.
  void LoseWrites(int count);

 private:
  using Rows = std::map<std::string, Bytes, std::less<>>;
  struct Undo {
    Table table;
    std::string key;
    std::optional<Bytes> value;
  };

  Rows& RowsOf(Table table) { return tables_[static_cast<size_t>(table)]; }
  const Rows& RowsOf(Table table) const { return tables_[static_cast<size_t>(table)]; }

  std::array<Rows, 2> tables_;
  std::vector<std::vector<Undo>> unsynced_;
  bool failing_ = false;
};

}  // namespace bowhead::sim
