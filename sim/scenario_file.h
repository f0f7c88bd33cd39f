// Scenarios as TOML files. docs/simulator.md describes the keys.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/scenario.h"

namespace bowhead::sim {

// Sets what the file states, but leaves what is in `scenario.given` already. Throws UsageError,
// with the file and the line.
void ReadScenarioFile(const std::filesystem::path& path, Scenario& scenario);

// Values that read the same in the file and on the command line. Both throw UsageError.
DelayMatrix ParseDelay(std::string_view text);
std::string ParseAdversary(std::string_view text);

}  // namespace bowhead::sim
