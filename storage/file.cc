#include "storage/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace bowhead {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0644)) {
  if (descriptor_ < 0) Fail("open");
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string File::Read(size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t count = pread(descriptor_, bytes.data(), size, 0);
  if (count < 0) Fail("read");
  bytes.resize(count);
  return bytes;
}

void File::WriteAt(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) Fail("write");
    bytes.remove_prefix(count);
    offset += count;
  }
}

void File::Sync() {
  if (fsync(descriptor_) != 0) Fail("sync");
}

bool File::TryLock(int kind) {
  if (flock(descriptor_, kind | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) Fail("lock");
  return false;
}

void File::Fail(std::string_view action) const {
  const std::string cause = std::generic_category().message(errno);
  throw Error("cannot {} {}: {}", action, path_.string(), cause);
}

void ReplaceFile(const std::filesystem::path& path, std::string_view contents) {
  const std::filesystem::path draft = path.string() + ".new";
  File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.WriteAt(0, contents);
  file.Sync();
  std::filesystem::rename(draft, path);
  File(path.parent_path(), O_RDONLY | O_DIRECTORY).Sync();
}

}  // namespace bowhead
