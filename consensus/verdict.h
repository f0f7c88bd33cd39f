#pragma once

#include <optional>
#include <string_view>

#include "consensus/reference.h"
#include "consensus/schedule.h"

namespace bowhead {

// How a slot was decided. The rungs are a rule's indirect tests.
enum class Route { kDirectCommit, kDirectSkip, kFirstRung, kSecondRung, kIndirectSkip };

// "direct", "rung 1", "rung 2" or "indirect".
std::string_view NameOf(Route route);

struct Verdict {
  Slot slot;
  // The committed block; none if the slot is skipped.
  std::optional<BlockRef> block;
  Route route = Route::kDirectSkip;
};

}  // namespace bowhead
