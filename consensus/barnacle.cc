#include "consensus/barnacle.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "consensus/tally.h"

namespace bowhead {
namespace {

// A decrease of 2^this takes any count down to one.
constexpr int kBackoffMax = std::bit_width(unsigned{limits::kValidatorsMax} - 1);

}  // namespace

DirectCommits CountDirectCommits(const Dag& dag, const Rule& rule, const Cone& history,
                                 Round anchor, std::span<const Slot> slots) {
  DirectCommits seen;
  for (const Slot& slot : slots) {
    Tally tally(dag, rule, slot);
    tally.Update();
    const auto commits = [&](const Tally::Candidate& candidate) {
      return rule.commits(tally.SupportFor(candidate, history));
    };
    if (std::ranges::any_of(tally.candidates(), commits)) ++seen.observed;
    if (slot.round + rule.wave <= anchor) ++seen.expected;
  }
  return seen;
}

void AdjustLeaders(const DirectCommits& seen, int threshold_percent, int leaders_max,
                   Schedule& schedule) {
  if (100 * seen.observed >= threshold_percent * seen.expected) {
    schedule.leaders += 1;
    schedule.backoff = 0;
  } else {
    schedule.leaders -= 1 << std::min(schedule.backoff, kBackoffMax);
    schedule.backoff = std::min(schedule.backoff + 1, kBackoffMax);
  }
  schedule.leaders = std::clamp(schedule.leaders, 1, leaders_max);
}

std::string UpdateLeaderCount(const AnchorWindow& window, Schedule& next) {
  const Parameters& parameters = window.chain.parameters();
  if (parameters.leaders) {
    next.leaders = *parameters.leaders;
    return {};
  }
  std::vector<Slot> slots;
  for (Round round = window.first; round <= window.anchor.ref.round; ++round) {
    for (int position = 0; position < window.schedule.leaders; ++position) {
      slots.push_back(window.schedule.SlotAt(window.chain, round, position));
    }
  }
  const DirectCommits seen = CountDirectCommits(window.dag, window.chain.rule(), window.history,
                                                window.anchor.ref.round, slots);
  AdjustLeaders(seen, parameters.threshold_percent, *parameters.leaders_max, next);
  return fmt::format("{} direct commits where {} were expected", seen.observed, seen.expected);
}

}  // namespace bowhead
