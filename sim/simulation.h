#pragma once

#include <functional>
#include <string_view>

#include "sim/result.h"
#include "sim/scenario.h"

namespace bowhead::sim {

// Takes the lines of a run's log, each with its virtual time.
using Log = std::function<void(Duration time, ValidatorId validator, std::string_view text)>;

// Runs real Replicas on a virtual clock, network and disks, under the checkers. The same scenario
// always gives the same result. Throws UsageError for a scenario that cannot be run.
Result Simulate(const Scenario& scenario, const Log& log = {});

}  // namespace bowhead::sim
