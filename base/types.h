// The numbers that the protocol counts with, each a type of its own.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace bowhead {

// A position in a sequence. Two positions differ by a plain number, and cannot be added.
template <typename Tag, typename Rep>
struct Ordinal {
  Rep value = 0;

  constexpr Ordinal() = default;
  constexpr explicit Ordinal(Rep number) : value(number) {}

  constexpr auto operator<=>(const Ordinal&) const = default;
  constexpr Ordinal operator+(Rep steps) const { return Ordinal(value + steps); }
  constexpr Ordinal operator-(Rep steps) const { return Ordinal(value - steps); }
  constexpr Rep operator-(Ordinal other) const { return value - other.value; }
  constexpr Ordinal& operator++() {
    ++value;
    return *this;
  }
};

using Round = Ordinal<struct RoundTag, int64_t>;
using CommitIndex = Ordinal<struct CommitIndexTag, int64_t>;
using ValidatorId = Ordinal<struct ValidatorIdTag, int>;

using Duration = std::chrono::microseconds;
// Monotonic time, for timers. The core never reads a clock; its driver passes the time in.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
// Calendar time, for block and commit timestamps. It may be wrong, and may step back.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr Instant kNever = Instant::max();

}  // namespace bowhead
