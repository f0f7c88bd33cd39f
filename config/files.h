// Small text files. Every message names the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/limits.h"

namespace bowhead {

inline constexpr size_t kConfigFileBytesMax = limits::kMiB;

// Without the byte order mark, if it has one. Throws UsageError.
std::string ReadTextFile(const std::filesystem::path& path);
// Also refuses a file that every user may read or write.
std::string ReadSecretFile(const std::filesystem::path& path);

// Runs `read`, and puts the place in front of a complaint from it.
template <typename Read>
auto At(std::string_view place, Read read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", place, error.what());
  } catch (const InvalidInput& error) {
    throw UsageError("{}: {}", place, error.what());
  }
}

// Throws UsageError if anything is at the path. For checking all files before writing the first.
void RequireAbsent(const std::filesystem::path& path);

enum class Access { kPublic, kSecret };

// Creates the file, and any directories above it, durably. It never replaces a file. A secret has
// mode 0600 from its first moment.
void WriteNewFile(const std::filesystem::path& path, std::string_view text,
                  Access access = Access::kPublic);

}  // namespace bowhead
