#pragma once

#include <array>
#include <map>
#include <string>

#include "storage/engine.h"

namespace bowhead {

// An Engine for one thread that never fails and never forgets.
class MemoryEngine : public Engine {
 public:
  void Write(const Changes& changes, bool /*sync*/) override {
    for (const Erase& erase : changes.erases) {
      Rows& rows = tables_[static_cast<int>(erase.table)];
      rows.erase(rows.lower_bound(erase.from), rows.lower_bound(erase.to));
    }
    for (const Put& put : changes.puts) tables_[static_cast<int>(put.table)][put.key] = put.value;
  }
  std::optional<Bytes> Get(Table table, std::string_view key) const override {
    const Rows& rows = tables_[static_cast<int>(table)];
    const auto row = rows.find(key);
    return row == rows.end() ? std::nullopt : std::optional(row->second);
  }
  void Scan(std::string_view from, std::string_view to, const Visitor& visit) const override {
    const Rows& rows = tables_[static_cast<int>(Table::kRecords)];
    for (auto row = rows.lower_bound(from); row != rows.end() && row->first < to; ++row) {
      if (!visit(row->first, row->second.view())) return;
    }
  }
  uint64_t FreeBytes() const override { return UINT64_MAX; }

 private:
  using Rows = std::map<std::string, Bytes, std::less<>>;

  std::array<Rows, 2> tables_;
};

}  // namespace bowhead
