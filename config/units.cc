#include "config/units.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <span>
#include <type_traits>

#include "base/error.h"
#include "config/text.h"

namespace bowhead {
namespace {

struct Unit {
  std::string_view name;
  uint64_t factor;
};

// Formatting takes the first unit that fits.
constexpr auto kSizes = std::to_array<Unit>({{"TiB", 1ULL << 40},
                                             {"GiB", 1ULL << 30},
                                             {"MiB", 1ULL << 20},
                                             {"KiB", 1ULL << 10},
                                             {"B", 1},
                                             {"TB", 1'000'000'000'000},
                                             {"GB", 1'000'000'000},
                                             {"MB", 1'000'000},
                                             {"kB", 1'000}});
constexpr auto kDurations = std::to_array<Unit>({{"d", 86'400'000'000},
                                                 {"h", 3'600'000'000},
                                                 {"m", 60'000'000},
                                                 {"s", 1'000'000},
                                                 {"ms", 1'000},
                                                 {"us", 1},
                                                 {"min", 60'000'000}});

// 4 PiB or 142 years: exact in a double, and far from overflow in any sum.
constexpr double kQuantityMax = 0x1p52;

constexpr std::string_view kSizeForm =
    "a size, such as 64MiB (B, KiB, MiB, GiB, TiB, kB, MB, GB, TB)";
constexpr std::string_view kDurationForm = "a duration, such as 250ms (us, ms, s, m, h, d)";

uint64_t ParseQuantity(std::string_view given, std::span<const Unit> units, std::string_view form,
                       bool needs_unit) {
  const std::string_view text = Trim(given);
  double number = 0;
  const auto [rest, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc() || std::isdigit(static_cast<unsigned char>(text.front())) == 0) {
    throw UsageError("{:?} is not {}", given, form);
  }
  const std::string_view name = Trim({rest, text.end()});
  if (name.empty() && needs_unit && number != 0) {
    throw UsageError("{:?} has no unit: write {}", given, form);
  }
  uint64_t factor = name.empty() ? 1 : 0;
  for (const Unit& unit : units) {
    if (ToLower(name) == ToLower(unit.name)) factor = unit.factor;
  }
  if (factor == 0) throw UsageError("{:?} has the wrong unit {:?}: write {}", given, name, form);
  const double quantity = number * static_cast<double>(factor);
  if (quantity > kQuantityMax) throw UsageError("{:?} is too large", given);
  if (quantity > 0 && quantity < 1) throw UsageError("{:?} is too small", given);
  return std::llround(quantity);
}

std::string FormatQuantity(uint64_t quantity, std::span<const Unit> units) {
  auto unit = units.begin();
  while (quantity % unit->factor != 0) ++unit;
  return quantity == 0 ? "0" : fmt::format("{}{}", quantity / unit->factor, unit->name);
}

}  // namespace

uint64_t ParseSize(std::string_view text) {
  return ParseQuantity(text, kSizes, kSizeForm, /*needs_unit=*/false);
}

uint64_t ParseBudget(std::string_view text) {
  return ParseQuantity(text, kSizes, kSizeForm, /*needs_unit=*/true);
}

Duration ParseDuration(std::string_view text) {
  return Duration(ParseQuantity(text, kDurations, kDurationForm, /*needs_unit=*/true));
}

template <typename T>
T ParseNumber(std::string_view text) {
  const std::string_view digits = Trim(text);
  T number{};
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc::result_out_of_range) throw UsageError("{:?} is out of range", text);
  if (error != std::errc() || rest != digits.end() || !std::isfinite(number)) {
    throw UsageError("{:?} is not a {}number{}", text, std::is_integral_v<T> ? "whole " : "",
                     std::is_unsigned_v<T> ? " from 0 up" : "");
  }
  return number;
}

template int ParseNumber(std::string_view);
template int64_t ParseNumber(std::string_view);
template uint64_t ParseNumber(std::string_view);
template double ParseNumber(std::string_view);

void CheckRange(std::string_view name, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    throw UsageError("{} is {}, but must be from {} to {}", name, value, least, most);
  }
}

std::string FormatSize(uint64_t bytes) { return FormatQuantity(bytes, kSizes); }

std::string FormatDuration(Duration duration) {
  return FormatQuantity(duration.count(), kDurations);
}

}  // namespace bowhead
