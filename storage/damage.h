#pragma once

#include <string_view>

#include "base/error.h"

namespace bowhead {

// The store's files are not what was written. Trying again will not help.
class StoreDamage : public Error {
 public:
  explicit StoreDamage(std::string_view cause)
      : Error("{}{}; move the data folder aside and start again, to refill it from the peers",
              kPrefix, cause),
        cause_size_(cause.size()) {}

  std::string_view cause() const { return {what() + kPrefix.size(), cause_size_}; }

 private:
  static constexpr std::string_view kPrefix = "the store is damaged: ";

  size_t cause_size_;
};

}  // namespace bowhead
