#include "storage/watermark.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <fstream>

#include "base/limits.h"

namespace bowhead {

// The number stands twice, so that a flipped bit reads as 0 and not as a huge value.
int64_t Watermark::Read(const std::filesystem::path& path) {
  std::ifstream in(path);
  int64_t first = 0;
  int64_t second = 0;
  const bool sound =
      in >> first >> second && first == second && first >= 0 && first <= limits::kOrdinalMax;
  return sound ? first : 0;
}

Watermark::Watermark(const std::filesystem::path& path)
    : value_(Read(path)), file_(path, O_WRONLY | O_CREAT) {}

void Watermark::Set(int64_t value) {
  file_.WriteAt(0, fmt::format("{0:016} {0:016}\n", value));
  value_ = value;
}

}  // namespace bowhead
