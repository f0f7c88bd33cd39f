#include "inspect/input.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace bowhead {

std::string ReadInput(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  FILE* file = path == "-" ? stdin : opened.get();
  std::string text;
  std::array<char, 64 * limits::kKiB> piece;
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
    if (text.size() > kInputBytesMax) {
      throw UsageError("{} is over the limit of {} MiB", path, kInputBytesMax / limits::kMiB);
    }
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw UsageError("cannot read {}: {}", path, std::generic_category().message(errno));
  }
  return text;
}

}  // namespace bowhead
