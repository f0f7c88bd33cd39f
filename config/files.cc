#include "config/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "config/text.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using Stream = std::unique_ptr<std::FILE, Close>;

bool SyncDirectoryOf(const fs::path& path) {
  const Stream directory(std::fopen(fs::absolute(path).parent_path().c_str(), "re"));
  return directory && fsync(fileno(directory.get())) == 0;
}

}  // namespace

std::string ReadTextFile(const fs::path& path) {
  const Stream file(std::fopen(path.c_str(), "re"));
  std::string text(kConfigFileBytesMax + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (text.size() > kConfigFileBytesMax) {
    throw UsageError("{} is over {} bytes, so it is not the right file", path.string(),
                     kConfigFileBytesMax);
  }
  if (text.find('\0') != std::string::npos) {
    throw UsageError("{} is binary or UTF-16: save it as UTF-8 text", path.string());
  }
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string ReadSecretFile(const fs::path& path) {
  std::string text = ReadTextFile(path);
  const fs::perms open_to_all = fs::perms::others_read | fs::perms::others_write;
  if ((fs::status(path).permissions() & open_to_all) != fs::perms::none) {
    throw UsageError("{} is a private key, but is open to every user: chmod it to 600",
                     path.string());
  }
  return text;
}

void RequireAbsent(const fs::path& path) {
  if (fs::exists(fs::symlink_status(path))) {
    throw UsageError("{} exists, and is never overwritten: choose another directory",
                     path.string());
  }
}

void WriteNewFile(const fs::path& path, std::string_view text, Access access) {
  RequireAbsent(path);
  std::error_code error;
  fs::create_directories(fs::absolute(path).parent_path(), error);
  if (error) throw Error("cannot make the directory for {}: {}", path.string(), error.message());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              access == Access::kSecret ? 0600 : 0644);
  if (descriptor < 0) throw Error("cannot create {}: {}", path.string(), std::strerror(errno));
  const Stream file(fdopen(descriptor, "w"));
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || fsync(descriptor) != 0 || !SyncDirectoryOf(path)) {
    const std::string cause = std::strerror(errno);
    fs::remove(path, error);
    throw Error("cannot write {}: {}", path.string(), cause);
  }
}

}  // namespace bowhead
