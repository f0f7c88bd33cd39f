#include "config/text.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <numeric>
#include <utility>
#include <vector>

namespace bowhead {
namespace {

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string ToLower(std::string_view text) { return boost::to_lower_copy(std::string(text)); }

std::optional<std::string_view> NearestWord(std::string_view word,
                                            std::span<const std::string_view> choices) {
  constexpr size_t kSlipsMax = 2;
  std::optional<std::string_view> nearest;
  size_t least = kSlipsMax + 1;
  for (const std::string_view choice : choices) {
    size_t slips = EditDistance(word, choice);
    if (word.starts_with(choice) || choice.starts_with(word)) slips = std::min(slips, kSlipsMax);
    if (slips < least) {
      least = slips;
      nearest = choice;
    }
  }
  return nearest;
}

}  // namespace bowhead
