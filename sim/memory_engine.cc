#include "sim/memory_engine.h"

#include <ranges>
#include <utility>

namespace bowhead::sim {

void MemoryEngine::Write(const Changes& changes, bool sync) {
  const bool durable = sync && !failing_;
  std::vector<Undo> undo;
  for (const Erase& erase : changes.erases) {
    Rows& rows = RowsOf(erase.table);
    for (auto row = rows.lower_bound(erase.from); row != rows.end() && row->first < erase.to;) {
      if (!durable) undo.push_back({erase.table, row->first, row->second});
      row = rows.erase(row);
    }
  }
  for (const Put& put : changes.puts) {
    const auto [row, added] = RowsOf(put.table).try_emplace(put.key);
    if (!durable) {
      undo.push_back({put.table, put.key, added ? std::nullopt : std::optional(row->second)});
    }
    row->second = put.value;
  }
  if (durable) {
    unsynced_.clear();
  } else {
    unsynced_.push_back(std::move(undo));
  }
  if (failing_) throw WriteFailure();
}

std::optional<Bytes> MemoryEngine::Get(Table table, std::string_view key) const {
  const Rows& rows = RowsOf(table);
  const auto row = rows.find(key);
  return row == rows.end() ? std::nullopt : std::optional(row->second);
}

void MemoryEngine::Scan(std::string_view from, std::string_view to, const Visitor& visit) const {
  const Rows& rows = RowsOf(Table::kRecords);
  for (auto row = rows.lower_bound(from); row != rows.end() && row->first < to; ++row) {
    if (!visit(row->first, row->second.view())) return;
  }
}

void MemoryEngine::LoseWrites(int count) {
  for (; count > 0; --count, unsynced_.pop_back()) {
    for (const Undo& undo : std::views::reverse(unsynced_.back())) {
      if (undo.value) {
        RowsOf(undo.table)[undo.key] = *undo.value;
      } else {
        RowsOf(undo.table).erase(undo.key);
      }
    }
  }
  unsynced_.clear();
}

}  // namespace bowhead::sim
