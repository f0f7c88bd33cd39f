#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/bytes.h"

namespace bowhead {

// Incompressible transactions of one size, no two alike, made at about the speed of memory.
class RandomTransactions {
 public:
  // Less would leave no room for them to differ.
  static constexpr size_t kBytesMin = sizeof(uint64_t);

  RandomTransactions(size_t transaction_bytes, uint64_t seed);

  // The next `count` of them, as the wire bytes of a SubmitRequest.
  Bytes operator()(int64_t count);

 private:
  size_t transaction_bytes_;
  // The tag and length that stand before each, padded to a word.
  std::string prefix_;
  size_t prefix_bytes_;
  uint64_t counter_;
};

}  // namespace bowhead
