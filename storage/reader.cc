#include "storage/reader.h"

#include "storage/damage.h"

namespace bowhead {

using keys::Kind;

Bytes Reader::Identity() const { return Require(Kind::kIdentity, "its identity"); }

rows::Progress Reader::Progress() const {
  return rows::DecodeProgress(Require(Kind::kProgress, "the progress row").view());
}

CommitterState Reader::State() const {
  const std::optional<Bytes> row = Find(keys::Of(Kind::kState));
  return row ? rows::DecodeState(chain_, row->view()) : InitialCheckpoint(chain_).state;
}

std::vector<rows::Milestone> Reader::RecentMilestones() const {
  return rows::DecodeMilestones(Find(keys::Of(Kind::kRecentMilestones)).value_or(Bytes()).view());
}

std::vector<SignedPtr> Reader::NewestMessages() const {
  std::vector<SignedPtr> newest;
  ScanAll(Kind::kNewest, [&](std::string_view, std::string_view row) {
    newest.push_back(rows::DecodeNewest(chain_, row));
  });
  return newest;
}

std::vector<Evidence> Reader::AllEvidence() const {
  std::vector<Evidence> evidence;
  ScanAll(Kind::kEvidence, [&](std::string_view, std::string_view row) {
    evidence.push_back(rows::DecodeEvidence(chain_, row));
  });
  return evidence;
}

std::vector<Consumer> Reader::Consumers() const {
  std::vector<Consumer> consumers;
  ScanAll(Kind::kConsumer, [&](std::string_view key, std::string_view row) {
    consumers.push_back({keys::ConsumerIn(key), rows::DecodeConsumer(row)});
  });
  return consumers;
}

std::optional<rows::Block> Reader::FindBlock(const BlockRef& ref) const {
  const std::optional<Bytes> row = Find(keys::Of(ref));
  if (!row) return std::nullopt;
  return rows::DecodeBlock(chain_, ref, row->view());
}

std::optional<Parcel> Reader::WithPayload(const rows::Block& block) const {
  if (block.payload_bytes == 0) return Parcel{block.message};
  std::optional<Bytes> bytes = FindPayload(block.ref, keys::Of(block.ref));
  if (!bytes) return std::nullopt;
  return Parcel{block.message, {*std::move(bytes), block.transactions}};
}

std::optional<Commit> Reader::FindCommit(CommitIndex index) const {
  const std::string key = keys::Of(Kind::kCommit, index);
  const std::optional<Bytes> row = Find(key);
  if (!row) return std::nullopt;
  Commit commit = rows::DecodeCommit(chain_, index, row->view());
  for (DeliveredBlock& block : commit.blocks) {
    if (block.payload.count == 0) continue;
    std::optional<Bytes> bytes = FindPayload(block.ref, key);
    if (!bytes) return std::nullopt;
    block.payload.bytes = *std::move(bytes);
  }
  return commit;
}

std::optional<Checkpoint> Reader::FindCheckpoint(CommitIndex index) const {
  const std::optional<Bytes> row = Find(keys::Of(Kind::kCheckpoint, index));
  if (!row) return std::nullopt;
  return rows::DecodeCheckpoint(chain_, index, row->view());
}

Checkpoint Reader::CheckpointAt(CommitIndex index) const {
  if (index == CommitIndex(0)) return InitialCheckpoint(chain_);
  std::optional<Checkpoint> checkpoint = FindCheckpoint(index);
  if (!checkpoint) throw StoreDamage(fmt::format("checkpoint {} is missing", index.value));
  return *std::move(checkpoint);
}

void Reader::ScanBlocks(const BlockRef& from, Round to, const BlockVisitor& visit) const {
  if (from.round > to) return;
  engine_.Scan(keys::Of(from), keys::Above(to), [&](std::string_view key, std::string_view row) {
    return visit(keys::BlockIn(key), row);
  });
}

void Reader::ScanBlocksAbove(Round round, const BlockVisitor& visit) const {
  ScanBlocks(StartOf(round + 1), Round(limits::kOrdinalMax), visit);
}

void Reader::ScanMilestones(CommitIndex from, const MilestoneVisitor& visit) const {
  engine_.Scan(
      keys::Of(Kind::kMilestone, from), keys::EndOf(Kind::kMilestone),
      [&](std::string_view, std::string_view row) { return visit(rows::DecodeMilestone(row)); });
}

void Reader::ScanCommits(const CommitterState& after, const CommitterState& state,
                         const std::function<void(const Commit&)>& visit) const {
  CommitIndex index = after.index;
  Digest digest = after.digest;
  const auto missing = [&] {
    return StoreDamage(fmt::format("commit {} is missing", index.value + 1));
  };
  engine_.Scan(keys::Of(Kind::kCommit, index + 1), keys::EndOf(Kind::kCommit),
               [&](std::string_view key, std::string_view row) {
                 if (keys::IndexIn(key) != index + 1) throw missing();
                 const Commit commit = rows::DecodeCommit(chain_, ++index, row);
                 if (commit.digest != CommitDigest(digest, commit)) {
                   throw StoreDamage(fmt::format("commit {} breaks the digest chain", index.value));
                 }
                 digest = commit.digest;
                 visit(commit);
                 return true;
               });
  if (index < state.index) throw missing();
  if (index != state.index || digest != state.digest) {
    throw StoreDamage(fmt::format("the committer state does not follow commit {}", index.value));
  }
}

std::optional<Bytes> Reader::Find(std::string_view key) const {
  return engine_.Get(Engine::Table::kRecords, key);
}

Bytes Reader::Require(Kind kind, std::string_view what) const {
  std::optional<Bytes> row = Find(keys::Of(kind));
  if (!row) throw StoreDamage(fmt::format("{} is missing", what));
  return *std::move(row);
}

void Reader::ScanAll(Kind kind,
                     const std::function<void(std::string_view, std::string_view)>& visit) const {
  engine_.Scan(keys::Of(kind), keys::EndOf(kind), [&](std::string_view key, std::string_view row) {
    visit(key, row);
    return true;
  });
}

// Pruning removes a payload no sooner than the rows that refer to it. So if the referring row
// outlives the payload, that is damage and not a race.
std::optional<Bytes> Reader::FindPayload(const BlockRef& ref, std::string_view referrer) const {
  std::optional<Bytes> bytes;
  try {
    bytes = engine_.Get(Engine::Table::kPayloads, keys::Of(ref));
  } catch (const StoreDamage& damage) {
    throw StoreDamage(
        fmt::format("the payload of {} is unreadable: {}", rows::Name(ref), damage.cause()));
  }
  if (!bytes && Find(referrer)) {
    throw StoreDamage(fmt::format("the payload of {} is missing", rows::Name(ref)));
  }
  return bytes;
}

}  // namespace bowhead
