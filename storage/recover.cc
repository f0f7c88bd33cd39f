#include "storage/recover.h"

#include <algorithm>

namespace bowhead {
namespace {

// The delivered marks are stored as changes: whole in a checkpoint, and then in each commit.
Checkpoint LatestCheckpoint(const Reader& reader) {
  const std::vector<rows::Milestone> recent = reader.RecentMilestones();
  Checkpoint base = reader.CheckpointAt(recent.empty() ? CommitIndex(0) : recent.back().index);
  Checkpoint latest{.state = reader.State(), .delivered = std::move(base.delivered)};
  reader.ScanCommits(base.state, latest.state, [&](const Commit& commit) {
    for (const DeliveredBlock& block : commit.blocks) latest.delivered.push_back(block.ref);
  });
  std::erase_if(latest.delivered,
                [&](const BlockRef& ref) { return ref.round <= latest.state.floor; });
  std::ranges::sort(latest.delivered);
  return latest;
}

std::vector<StoredBlock> Window(const Reader& reader, const Checkpoint& checkpoint) {
  std::vector<StoredBlock> window;
  reader.ScanBlocksAbove(checkpoint.state.floor, [&](const BlockRef& ref, std::string_view row) {
    const rows::Block block = rows::DecodeBlock(reader.chain(), ref, row);
    const bool delivered = std::ranges::binary_search(checkpoint.delivered, ref);
    window.push_back({ref, delivered ? Parcel{block.message} : reader.WithPayload(block).value()});
    return true;
  });
  return window;
}

}  // namespace

Recovered RecoverFrom(const Reader& reader) {
  const rows::Progress progress = reader.Progress();
  Recovered recovered{.checkpoint = LatestCheckpoint(reader),
                      .newest = reader.NewestMessages(),
                      .evidence = reader.AllEvidence(),
                      .extent = progress.extent,
                      .suspect = progress.suspect};
  recovered.window = Window(reader, recovered.checkpoint);
  return recovered;
}

}  // namespace bowhead
