#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace bowhead {

// An open file or directory, for what the standard library cannot do: syncs and locks. Every
// failure throws Error, naming the path.
class File {
 public:
  // `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // Reads at most `size` bytes from the start.
  std::string Read(size_t size) const;
  void WriteAt(uint64_t offset, std::string_view bytes);
  void Sync();
  // False if another holder is in the way. `kind` is LOCK_EX or LOCK_SH; closing unlocks.
  bool TryLock(int kind);

 private:
  [[noreturn]] void Fail(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

// After a power loss, the file has all of the old contents or all of the new.
void ReplaceFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace bowhead
