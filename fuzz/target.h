// Entry points for fuzzing. Each takes any bytes, and throws only if it has found a fault.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bowhead {

struct FuzzTarget {
  std::string_view name;
  // Returns how far the input got, in messages accepted or commits made.
  int64_t (*run)(std::string_view input);
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
};

extern const FuzzTarget kFuzzBlock, kFuzzSkip, kFuzzCheckpoint, kFuzzMessage, kFuzzReplica;
inline constexpr std::array kFuzzTargets{&kFuzzBlock, &kFuzzSkip, &kFuzzCheckpoint, &kFuzzMessage,
                                         &kFuzzReplica};

inline const FuzzTarget& FindFuzzTarget(std::string_view name) {
  for (const FuzzTarget* target : kFuzzTargets) {
    if (target->name == name) return *target;
  }
  throw std::invalid_argument("there is no fuzz target " + std::string(name));
}

// No code under test catches this kind of exception.
inline void Require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("violated: " + std::string(property));
}

}  // namespace bowhead
