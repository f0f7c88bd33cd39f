#include "consensus/committer.h"

#include <algorithm>
#include <vector>

namespace bowhead {

std::string_view NameOf(Route route) {
  switch (route) {
    case Route::kDirectCommit:
    case Route::kDirectSkip:
      return "direct";
    case Route::kFirstRung:
      return "rung 1";
    case Route::kSecondRung:
      return "rung 2";
    case Route::kIndirectSkip:
      break;
  }
  return "indirect";
}

void Committer::Append(Slot slot) {
  slots_.push_back({.tally = Tally(*dag_, *rule_, slot)});
  ++appended_;
}

std::optional<Verdict> Committer::Decide(size_t index) {
  // Each entry waits for the next, its anchor. The path can be as long as the DAG is tall.
  std::vector<Entry*> path{&slots_[index]};
  while (!path.empty() && path.back()->undecided_at != version()) {
    Entry& entry = *path.back();
    if (!entry.verdict) entry.verdict = DecideDirectly(entry.tally);
    if (entry.verdict) {
      path.pop_back();
      continue;
    }
    Entry* anchor = AnchorOf(entry.tally.slot());
    if (anchor == nullptr) break;
    if (anchor->verdict) {
      entry.verdict = DecideFrom(*anchor->verdict->block, entry.tally);
    } else {
      path.push_back(anchor);
    }
  }
  for (Entry* entry : path) entry->undecided_at = version();
  return slots_[index].verdict;
}

std::optional<Verdict> Committer::DecideDirectly(Tally& tally) const {
  tally.Update();
  for (const Tally::Candidate& candidate : tally.candidates()) {
    if (rule_->commits(tally.SupportFor(candidate))) {
      return Verdict{tally.slot(), candidate.block->ref, Route::kDirectCommit};
    }
  }
  if (rule_->skips(tally.opposition())) return Verdict{tally.slot(), {}, Route::kDirectSkip};
  return std::nullopt;
}

Verdict Committer::DecideFrom(const BlockRef& anchor, const Tally& tally) const {
  const Cone history(*dag_, *dag_->Find(anchor), tally.slot().round + 1);
  Route route = Route::kFirstRung;
  for (const auto& links : rule_->rungs) {
    for (const Tally::Candidate& candidate : tally.candidates()) {
      if (links(tally.SupportFor(candidate, history))) {
        return {tally.slot(), candidate.block->ref, route};
      }
    }
    route = Route::kSecondRung;
  }
  return {tally.slot(), {}, Route::kIndirectSkip};
}

Committer::Entry* Committer::AnchorOf(const Slot& slot) {
  const auto eligible = std::ranges::partition_point(slots_, [&](const Entry& entry) {
    return entry.tally.slot().round < slot.round + rule_->wave;
  });
  const auto anchor = std::find_if(eligible, slots_.end(), [](const Entry& entry) {
    return !entry.verdict || entry.verdict->block;
  });
  return anchor == slots_.end() ? nullptr : &*anchor;
}

}  // namespace bowhead
