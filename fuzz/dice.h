#pragma once

#include <cstdint>
#include <string_view>

namespace bowhead {

// Turns a fuzzer's bytes into choices, one byte for each. Past the end every choice is 0.
class Dice {
 public:
  explicit Dice(std::string_view input) : rest_(input) {}

  bool empty() const { return rest_.empty(); }
  int Below(size_t limit) {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return static_cast<int>(byte % limit);
  }
  // True for one byte in `odds`, and never for 0.
  bool Rarely(int odds) { return Below(odds) == odds - 1; }

 private:
  std::string_view rest_;
};

}  // namespace bowhead
