#pragma once

#include <cstdint>
#include <string>

#include "inspect/window.h"

namespace bowhead {

// Past this many parent references, a picture leaves their lines out.
inline constexpr int kSvgEdgesMax = 20000;

// An <svg> element that stands alone or inline, and follows the reader's light or dark theme. It
// shows the window's rounds from `from` to `to`, with the verdicts that the whole window gives.
std::string ToSvg(const Window& window, Round from = Round(0),
                  Round to = Round(limits::kOrdinalMax));

}  // namespace bowhead
