#include "storage/rocks/manifest_mark.h"

#include <charconv>
#include <optional>
#include <utility>

#include "base/limits.h"
#include "storage/damage.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkFile = "FLUSHED";
constexpr std::string_view kManifestPrefix = "MANIFEST-";
// A mark is a MANIFEST's base plus its length. The base comes from the file's number, so that a
// mark which lags says nothing of a newer file.
constexpr int64_t kLengthEnd = int64_t{1} << 30;

std::optional<int64_t> BaseOf(const fs::path& file) {
  const std::string name = file.filename();
  if (!name.starts_with(kManifestPrefix)) return std::nullopt;
  int64_t number = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data() + kManifestPrefix.size(), end, number).ptr != end) {
    return std::nullopt;
  }
  return number % (limits::kOrdinalMax / kLengthEnd) * kLengthEnd;
}

}  // namespace

void ManifestMark::Check(const fs::path& directory) {
  const int64_t mark = Watermark::Read(directory / kMarkFile);
  const int64_t length = mark % kLengthEnd;
  for (const fs::path& file : fs::directory_iterator(directory)) {
    if (BaseOf(file) == mark - length && std::cmp_less(fs::file_size(file), length)) {
      throw StoreDamage(fmt::format("{} is cut short", file.string()));
    }
  }
}

ManifestMark::ManifestMark(const fs::path& directory) : mark_(directory / kMarkFile) {}

void ManifestMark::Record(rocksdb::DB& db) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> files;
  // RocksDB counts only what it has synced, so no power loss leaves the mark ahead.
  uint64_t length = 0;
  if (!db.GetLiveFiles(files, &length, /*flush_memtable=*/false).ok()) return;
  for (const std::string& file : files) {
    if (const auto base = BaseOf(file)) mark_.Set(*base + static_cast<int64_t>(length));
  }
}

void ManifestMark::OnFlushCompleted(rocksdb::DB* db, const rocksdb::FlushJobInfo& /*flush*/) {
  try {
    Record(*db);
  } catch (const Error&) {
    // RocksDB cannot take an exception. The mark lags, and the next write reports the disk.
    return;
  }
}

}  // namespace bowhead
