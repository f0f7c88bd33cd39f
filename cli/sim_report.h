// What `bowhead sim` prints of a run.
#pragma once

#include <string>

#include "cli/output.h"
#include "sim/result.h"
#include "sim/scenario.h"

namespace bowhead {

Json RunAsJson(const sim::Scenario& scenario, const sim::Result& result);
std::string RunAsText(const sim::Scenario& scenario, const sim::Result& result);
// The rare paths that were taken, and how often; empty if none was.
std::string PathsAsText(const sim::Paths& paths);

}  // namespace bowhead
