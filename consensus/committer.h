#pragma once

#include <deque>
#include <optional>

#include "consensus/tally.h"
#include "consensus/verdict.h"

namespace bowhead {

// The one decision procedure, under every rule. A slot is decided directly, or else from its
// anchor: the first slot at least a wave above it that is not skipped. If that one is undecided, so
// is the slot.
class Committer {
 public:
  Committer(const Dag& dag, const Rule& rule) : dag_(&dag), rule_(&rule) {}

  // Slots come in schedule order.
  void Append(Slot slot);
  void PopFront() { slots_.pop_front(); }
  void Clear() { slots_.clear(); }
  size_t size() const { return slots_.size(); }

  // The verdict on the slot at `index`, if the DAG gives one yet. It never changes afterwards.
  std::optional<Verdict> Decide(size_t index);

 private:
  struct Entry {
    Tally tally;
    std::optional<Verdict> verdict;
    // The version() at which the slot was last found undecided.
    std::optional<uint64_t> undecided_at;
  };

  uint64_t version() const { return dag_->version() + appended_; }
  std::optional<Verdict> DecideDirectly(Tally& tally) const;
  Verdict DecideFrom(const BlockRef& anchor, const Tally& tally) const;
  // The first slot a wave above `slot` that is not known to be skipped, or null.
  Entry* AnchorOf(const Slot& slot);

  const Dag* dag_;
  const Rule* rule_;
  std::deque<Entry> slots_;
  uint64_t appended_ = 0;
};

}  // namespace bowhead
