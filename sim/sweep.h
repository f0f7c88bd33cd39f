#pragma once

#include <cstdint>
#include <functional>

#include "sim/result.h"
#include "sim/scenario.h"

namespace bowhead::sim {

using SweepVisitor = std::function<void(const Scenario& drawn, const Result& result)>;

// Draws and runs `count` scenarios, with the seeds from `scenario.seed` up, on all cores. The
// visitor is called in the order of the seeds, one call at a time. Throws what Draw and it throw.
void Sweep(const Scenario& scenario, uint64_t count, const SweepVisitor& visit);

}  // namespace bowhead::sim
