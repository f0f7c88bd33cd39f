// Forgiving what people type: letter case, spaces and slips of the finger.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace bowhead {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view Trim(std::string_view text);
std::string ToLower(std::string_view text);
// The choice that `word` most likely misspells or abbreviates, if any is near.
std::optional<std::string_view> NearestWord(std::string_view word,
                                            std::span<const std::string_view> choices);

}  // namespace bowhead
