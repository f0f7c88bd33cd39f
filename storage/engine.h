#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace bowhead {

// An ordered key-value store with atomic writes: RocksDB in a node, and a disk that can lose power
// in the simulator. One thread writes while any number read. Every failure throws Error.
class Engine {
 public:
  // Payloads are large and written once, nearly in key order. All else is small.
  enum class Table { kRecords, kPayloads };

  struct Put {
    Table table;
    std::string key;
    Bytes value;
  };
  // The keys from `from` up to, and without, `to`.
  struct Erase {
    Table table;
    std::string from;
    std::string to;
  };
  // Erases are applied first.
  struct Changes {
    std::vector<Erase> erases;
    std::vector<Put> puts;
  };
  // Returns whether to go on.
  using Visitor = std::function<bool(std::string_view key, std::string_view value)>;

  virtual ~Engine() = default;

  // With `sync`, this write and all before it survive a power loss, and no reader sees it sooner.
  // Without, a power loss may drop it, with all that came after.
  virtual void Write(const Changes& changes, bool sync) = 0;
  virtual std::optional<Bytes> Get(Table table, std::string_view key) const = 0;
  // Visits the records from `from` up to, and without, `to`.
  virtual void Scan(std::string_view from, std::string_view to, const Visitor& visit) const = 0;
  // The room left on the disk.
  virtual uint64_t FreeBytes() const = 0;
};

}  // namespace bowhead
