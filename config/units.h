// Sizes and durations as people write them: 64MiB, 1.5GB, 250ms, 2h.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/types.h"

namespace bowhead {

// Letter case and spaces around the unit do not matter. All throw UsageError. A size without a
// unit is in bytes; a duration needs one unless it is 0.
uint64_t ParseSize(std::string_view text);
Duration ParseDuration(std::string_view text);
// A size that needs its unit, since a disk budget of "8" is never meant in bytes.
uint64_t ParseBudget(std::string_view text);

// Reads a decimal number, whatever zeros lead it. T is int, int64_t, uint64_t or double. Throws
// UsageError.
template <typename T>
T ParseNumber(std::string_view text);

// Throws UsageError.
void CheckRange(std::string_view name, int64_t value, int64_t least, int64_t most);

// Exact, in the largest unit that divides the value.
std::string FormatSize(uint64_t bytes);
std::string FormatDuration(Duration duration);

}  // namespace bowhead
