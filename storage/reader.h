#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "storage/engine.h"
#include "storage/keys.h"
#include "storage/rows.h"

namespace bowhead {

// Typed reads of a store's rows. It holds no state, so any thread may use it while another writes
// and prunes. A row that must be there and is not throws StoreDamage.
class Reader {
 public:
  // The visitors return whether to go on.
  using BlockVisitor = std::function<bool(const BlockRef& ref, std::string_view row)>;
  using MilestoneVisitor = std::function<bool(const rows::Milestone& milestone)>;

  Reader(const Engine& engine, const Chain& chain) : engine_(engine), chain_(chain) {}

  const Chain& chain() const { return chain_; }

  Bytes Identity() const;
  rows::Progress Progress() const;
  CommitterState State() const;
  // Of the newest checkpoints, oldest first.
  std::vector<rows::Milestone> RecentMilestones() const;
  std::vector<SignedPtr> NewestMessages() const;
  std::vector<Evidence> AllEvidence() const;
  std::vector<Consumer> Consumers() const;

  // These give nothing for what is pruned, even while they read.
  std::optional<rows::Block> FindBlock(const BlockRef& ref) const;
  std::optional<Parcel> WithPayload(const rows::Block& block) const;
  std::optional<Commit> FindCommit(CommitIndex index) const;
  std::optional<Checkpoint> FindCheckpoint(CommitIndex index) const;
  // Index 0 gives the initial checkpoint.
  Checkpoint CheckpointAt(CommitIndex index) const;

  // From `from` on, up to and including round `to`.
  void ScanBlocks(const BlockRef& from, Round to, const BlockVisitor& visit) const;
  void ScanBlocksAbove(Round round, const BlockVisitor& visit) const;
  void ScanMilestones(CommitIndex from, const MilestoneVisitor& visit) const;
  // Visits, without payloads, every commit after `after`, and checks that they lead to `state`.
  void ScanCommits(const CommitterState& after, const CommitterState& state,
                   const std::function<void(const Commit&)>& visit) const;

 private:
  std::optional<Bytes> Find(std::string_view key) const;
  Bytes Require(keys::Kind kind, std::string_view what) const;
  void ScanAll(keys::Kind kind,
               const std::function<void(std::string_view key, std::string_view row)>& visit) const;
  std::optional<Bytes> FindPayload(const BlockRef& ref, std::string_view referrer) const;

  const Engine& engine_;
  const Chain& chain_;
};

}  // namespace bowhead
