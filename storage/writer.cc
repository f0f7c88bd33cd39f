#include "storage/writer.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

using keys::Kind;
using Table = Engine::Table;

// About what a row takes on disk besides its value: the key, and the engine's framing.
constexpr uint64_t kRowOverheadBytes = 48;

uint64_t BlockBytes(uint64_t row_bytes, uint64_t payload_bytes) {
  return kRowOverheadBytes + row_bytes +
         (payload_bytes == 0 ? 0 : kRowOverheadBytes + payload_bytes);
}

}  // namespace

Writer::Writer(const Reader& reader)
    : progress_(reader.Progress()),
      last_commit_(reader.State().index),
      recent_(reader.RecentMilestones()) {
  const Round floor = recent_.empty() ? Round(0) : recent_.back().floor;
  reader.ScanBlocksAbove(floor, [&](const BlockRef& ref, std::string_view row) {
    const uint64_t bytes = BlockBytes(row.size(), rows::DecodePayloadBytes(ref, row));
    window_.emplace_hint(window_.end(), ref, bytes);
    window_bytes_ += bytes;
    return true;
  });
}

void Writer::Add(const Batch& batch) {
  if (batch.adopted) {
    AddCheckpoint(*batch.adopted);
    PruneUpTo(rows::Milestone(recent_.back()));
    SetState(batch.adopted->state);
  }
  for (const StoredBlock& block : batch.blocks) AddBlock(block);
  for (const CommitPtr& commit : batch.commits) {
    PutCounted(keys::Of(Kind::kCommit, commit->index), rows::Encode(*commit));
  }
  if (batch.state) SetState(*batch.state);
  for (const Checkpoint& checkpoint : batch.checkpoints) AddCheckpoint(checkpoint);
  for (const SignedPtr& message : batch.newest) {
    Put(keys::Of(Kind::kNewest, message->author()), rows::Encode(*message));
  }
  for (const Evidence& evidence : batch.evidence) {
    Put(keys::Of(Kind::kEvidence, evidence.first->author()), rows::Encode(evidence));
  }
  if (batch.suspect) progress_.suspect = *batch.suspect;
}

// Each range starts where the last one ended: RocksDB pays dearly for erasures that overlap.
void Writer::PruneUpTo(const rows::Milestone& base) {
  const Extent old = progress_.extent;
  for (const Table table : {Table::kRecords, Table::kPayloads}) {
    Erase(table, keys::Above(old.horizon), keys::Above(base.floor));
  }
  Erase(Table::kRecords, keys::Of(Kind::kCommit, old.first_commit),
        keys::Of(Kind::kCommit, base.index + 1));
  for (const Kind kind : {Kind::kCheckpoint, Kind::kMilestone}) {
    Erase(Table::kRecords, keys::Of(kind, old.first_commit - 1), keys::Of(kind, base.index));
  }
  std::erase_if(recent_, [&](const rows::Milestone& each) { return each.index < base.index; });
  Put(keys::Of(Kind::kRecentMilestones), rows::Encode(recent_));
  progress_.extent = {std::max(old.horizon, base.floor), base.index + 1};
  progress_.bytes_pruned = base.bytes_below;
}

Engine::Changes Writer::Take() {
  if (const auto state = std::exchange(unwritten_state_, std::nullopt)) {
    Put(keys::Of(Kind::kState), rows::Encode(*state));
  }
  Put(keys::Of(Kind::kProgress), rows::Encode(progress_));
  return std::exchange(changes_, {});
}

void Writer::AddBlock(const StoredBlock& block) {
  if (block.ref.round <= progress_.extent.horizon) return;
  const auto [entry, is_new] = window_.try_emplace(block.ref);
  if (!is_new) return;
  Bytes row = rows::Encode(block.parcel);
  const Bytes& payload = block.parcel.payload.bytes;
  entry->second = BlockBytes(row.size(), payload.size());
  window_bytes_ += entry->second;
  progress_.bytes_written += entry->second;

  std::string key = keys::Of(block.ref);
  if (!payload.empty()) changes_.puts.push_back({Table::kPayloads, key, payload});
  Put(std::move(key), std::move(row));
}

void Writer::AddCheckpoint(const Checkpoint& checkpoint) {
  const CommitterState& state = checkpoint.state;
  while (!window_.empty() && window_.begin()->first.round <= state.floor) {
    window_bytes_ -= window_.begin()->second;
    window_.erase(window_.begin());
  }
  recent_.push_back({.index = state.index,
                     .floor = state.floor,
                     .digest = CheckpointDigest(checkpoint),
                     .bytes_below = progress_.bytes_written - window_bytes_});
  if (recent_.size() > limits::kAttestationsMax) recent_.erase(recent_.begin());
  PutCounted(keys::Of(Kind::kCheckpoint, state.index), rows::Encode(checkpoint));
  PutCounted(keys::Of(Kind::kMilestone, state.index), rows::Encode(recent_.back()));
  Put(keys::Of(Kind::kRecentMilestones), rows::Encode(recent_));
}

void Writer::SetState(const CommitterState& state) {
  unwritten_state_ = state;
  last_commit_ = state.index;
}

void Writer::Put(std::string key, Bytes row) {
  changes_.puts.push_back({Table::kRecords, std::move(key), std::move(row)});
}

void Writer::PutCounted(std::string key, Bytes row) {
  progress_.bytes_written += kRowOverheadBytes + row.size();
  Put(std::move(key), std::move(row));
}

// The engine applies erases before puts, so the puts that came earlier are taken back here.
void Writer::Erase(Table table, const std::string& from, const std::string& to) {
  if (from >= to) return;
  std::erase_if(changes_.puts, [&](const Engine::Put& put) {
    return put.table == table && put.key >= from && put.key < to;
  });
  changes_.erases.push_back({table, from, to});
}

}  // namespace bowhead
