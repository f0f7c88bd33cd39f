#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "consensus/message.h"
#include "storage/engine.h"
#include "storage/records.h"

namespace bowhead {

// One validator's DAG and ledger on disk; docs/storage.md gives the format. The const methods may
// be called from any thread, and the others from one. A storage failure throws Error.
class Store {
 public:
  // Marks an empty engine as the store of `owner`. Unless its key is new, the store is suspect.
  static void Format(Engine& engine, const Chain& chain, ValidatorId owner, bool suspect);

  // Throws UsageError if the store has another format, chain or owner.
  Store(Engine& engine, const Chain& chain, ValidatorId owner, uint64_t retain_bytes);
  ~Store();

  // Reads the window above the floor, not the history.
  Recovered Recover() const;
  // Writes the batches as one.
  void Write(const std::vector<Batch>& batches, bool sync);
  // Raises the horizon if the store is over its budget. Cheap otherwise, so call it after every
  // write. Returns the consumers that were dropped because the disk is about to fill.
  std::vector<std::string> Prune();

  Extent extent() const;
  CommitIndex last_commit() const;
  uint64_t bytes() const;

  // A Fetched or a CheckpointOffer, within the limits on replies.
  Message Answer(const Query& query) const;
  // With its payloads. Null if the commit is pruned, or yet to be written.
  CommitPtr ReadCommit(CommitIndex index) const;

  // Makes the consumer hold back the commits above `index`; never lowers what it acknowledged.
  // Throws InvalidInput for a bad name or too many consumers. Both are synced.
  //
  // One whose next commit is gone stays listed at its index so that it learns of the gap, and holds
  // nothing back until it acknowledges the gap.
  void Acknowledge(const std::string& consumer, CommitIndex index);
  // Returns whether there was such a consumer.
  bool RemoveConsumer(const std::string& consumer);
  std::vector<Consumer> consumers() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bowhead
