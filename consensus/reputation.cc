#include "consensus/reputation.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace bowhead {
namespace {

// The gap between the two keeps a borderline validator from going in and out.
constexpr int kLeaveBelowPercent = 40;
constexpr int kReturnFromPercent = 50;

// For each validator, the share of the others' blocks that have its block as a parent.
PerValidator<int> Punctuality(const AnchorWindow& window) {
  PerValidator<int> cited(window.chain.size());
  PerValidator<int> chances(window.chain.size());
  for (Round round = window.first + 1; round <= window.anchor.ref.round; ++round) {
    // An equivocator gets one say in a round: that of its least block.
    PerValidator<const Vertex*> judges(window.chain.size());
    window.history.At(round).ForEach([&](size_t position) {
      const Vertex& block = window.dag.layer(round)[position];
      const Vertex*& judge = judges[block.ref.author];
      if (judge == nullptr || block.ref < judge->ref) judge = &block;
    });
    for (const Vertex* judge : judges) {
      if (judge == nullptr) continue;
      const AuthorSet parents = window.dag.layer(round - 1).AuthorsOf(judge->parents);
      for (const ValidatorId other : window.chain.everyone() - AuthorSet{judge->ref.author}) {
        ++chances[other];
        if (parents.Contains(other)) ++cited[other];
      }
    }
  }
  PerValidator<int> percent(window.chain.size());
  for (const ValidatorId id : window.chain.everyone()) {
    percent[id] = chances[id] == 0 ? 100 : 100 * cited[id] / chances[id];
  }
  return percent;
}

}  // namespace

std::string UpdateRotation(const AnchorWindow& window, Schedule& next) {
  const PerValidator<int> percent = Punctuality(window);
  const AuthorSet before = window.schedule.Rotation();

  std::vector<ValidatorId> late;
  for (const ValidatorId id : window.chain.everyone()) {
    if (percent[id] < (before.Contains(id) ? kLeaveBelowPercent : kReturnFromPercent)) {
      late.push_back(id);
    }
  }
  std::ranges::stable_sort(late, {}, [&](ValidatorId id) { return percent[id]; });
  late.resize(std::min<size_t>(late.size(), window.chain.faults().f + window.chain.faults().c));

  AuthorSet after = window.chain.everyone();
  for (const ValidatorId id : late) after.Erase(id);
  next.order.clear();
  for (const ValidatorId id : after) next.order.push_back(id);

  std::vector<std::string> changes;
  for (const ValidatorId id : (before - after) | (after - before)) {
    changes.push_back(fmt::format("validator {} {} the rotation ({}% of its blocks came in time)",
                                  id.value, after.Contains(id) ? "returns to" : "leaves",
                                  percent[id]));
  }
  return fmt::format("{}", fmt::join(changes, "; "));
}

}  // namespace bowhead
