#pragma once

#include <cstdint>
#include <filesystem>

#include "storage/file.h"

namespace bowhead {

// One number in a file of its own, overwritten in place and never synced. It survives a kill, and
// after a power loss it may hold an earlier value.
class Watermark {
 public:
  // 0 if the file is missing or unreadable.
  static int64_t Read(const std::filesystem::path& path);

  // Creates the file if it is missing. Throws Error if it cannot be written, as does Set.
  explicit Watermark(const std::filesystem::path& path);

  int64_t value() const { return value_; }
  void Set(int64_t value);

 private:
  int64_t value_;
  File file_;
};

}  // namespace bowhead
