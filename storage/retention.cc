#include "storage/retention.h"

#include <algorithm>

namespace bowhead {

Pruning PlanPruning(const Engine& engine, const Reader& reader, const Writer& writer,
                    std::vector<Consumer> consumers, CommitIndex shared, uint64_t retain_bytes) {
  if (writer.recent().size() < 2) return {};
  const CommitIndex index_max = writer.recent().end()[-2].index;
  const rows::Progress& progress = writer.progress();
  // Going a little under the budget makes prunings rare.
  const uint64_t bytes_wanted = retain_bytes - retain_bytes / 16;

  // A consumer whose next commit is already gone has nothing to hold on to.
  std::erase_if(consumers, [&](const Consumer& consumer) {
    return consumer.acknowledged + 1 < progress.extent.first_commit;
  });
  std::ranges::stable_sort(consumers, {}, &Consumer::acknowledged);
  auto slowest = consumers.begin();

  Pruning pruning;
  reader.ScanMilestones(progress.extent.first_commit, [&](const rows::Milestone& milestone) {
    if (milestone.index > index_max) return false;
    const auto holds = [&] {
      return slowest != consumers.end() && slowest->acknowledged < milestone.index;
    };
    if (holds() || milestone.index > shared) {
      // What goes without loss to the next consumer may be enough, so try that first.
      if (pruning.base || engine.FreeBytes() >= kDiskReserveBytes) return false;
      for (; holds(); ++slowest) pruning.dropped.push_back(slowest->name);
    }
    pruning.base = milestone;
    return progress.bytes_written - milestone.bytes_below > bytes_wanted;
  });
  return pruning;
}

}  // namespace bowhead
