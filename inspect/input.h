#pragma once

#include <string>

#include "base/limits.h"

namespace bowhead {

inline constexpr size_t kInputBytesMax = 128 * limits::kMiB;

// A whole file or pipe, or for "-" standard input. Throws UsageError.
std::string ReadInput(const std::string& path);

}  // namespace bowhead
