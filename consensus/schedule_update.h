// At an anchor, the next schedule is computed from the anchor's history over the last `interval`
// rounds. Every validator holds that history alike, so all compute the same schedule.
#pragma once

#include <string>

#include "consensus/dag.h"
#include "consensus/schedule.h"

namespace bowhead {

struct AnchorWindow {
  const Chain& chain;
  const Dag& dag;
  const Vertex& anchor;
  const Cone& history;
  // The window's lowest round, and the schedule that governed it.
  Round first;
  const Schedule& schedule;
};

// Changes `next`, and returns what it saw, for the operator.
using ScheduleUpdate = std::string (*)(const AnchorWindow& window, Schedule& next);

}  // namespace bowhead
