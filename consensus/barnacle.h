// Barnacle: additive increase and multiplicative decrease of the leaders in a round.
#pragma once

#include <span>

#include "consensus/schedule_update.h"

namespace bowhead {

struct DirectCommits {
  // The slots that are directly committed within the anchor's history.
  int observed = 0;
  // The slots at least a wave below the anchor.
  int expected = 0;
};

// `slots` are those of the window, and `history` is the cone of a block of round `anchor`.
DirectCommits CountDirectCommits(const Dag& dag, const Rule& rule, const Cone& history,
                                 Round anchor, std::span<const Slot> slots);

// Sets `leaders` and `backoff`.
void AdjustLeaders(const DirectCommits& seen, int threshold_percent, int leaders_max,
                   Schedule& schedule);

// A ScheduleUpdate. Under a fixed count it only restores that count.
std::string UpdateLeaderCount(const AnchorWindow& window, Schedule& next);

}  // namespace bowhead
