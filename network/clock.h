// The clocks, which the layers below never read.
#pragma once

#include "base/types.h"

namespace bowhead {

inline Instant Now() { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }

inline WallTime WallNow() {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace bowhead
