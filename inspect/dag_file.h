// A window as a JSON document. docs/dag.md describes the format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "inspect/window.h"

namespace bowhead {

// A block's parents take memory in proportion to the size of the round below.
inline constexpr size_t kDagFileBlocksPerRoundMax = 4096;

std::string ToJson(const Window& window);
// Throws InvalidInput with the place and the cause. A block's digest stands for the rank of its id.
Window ParseWindow(std::string_view json);

// One line: {"verdicts": [...]}, for the result of Decide(window).
std::string ToJson(const Window& window, std::span<const std::optional<Verdict>> verdicts);

}  // namespace bowhead
