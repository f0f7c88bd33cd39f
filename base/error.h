// The failures that callers tell apart. Each message names the cause and, where known, the remedy.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace bowhead {

// Any failure. A command that ends with one exits with status 1.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A wrong call or configuration: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Bytes from a peer, a client or the disk that break the format or a validity rule.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

}  // namespace bowhead
