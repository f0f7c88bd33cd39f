#pragma once

#include "sim/scenario.h"

namespace bowhead::sim {

// Chooses from the seed each setting that is not in `scenario.given`: a small committee under any
// rule, a short depth and interval, a network, an adversary and faults. What lasts stays within the
// fault class. Throws UsageError if no choice fits what is given.
Scenario Draw(const Scenario& scenario);

}  // namespace bowhead::sim
