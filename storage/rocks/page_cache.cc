#include "storage/rocks/page_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <deque>
#include <mutex>
#include <string>

namespace bowhead {
namespace {

// These serve the subscribers and peers that are only a moment behind.
constexpr size_t kCachedFilesMax = 4;

class PageCacheTrimmer final : public rocksdb::EventListener {
 public:
  // The file is synced by now, so all its pages are clean.
  void OnBlobFileCreated(const rocksdb::BlobFileCreationInfo& file) override {
    const std::lock_guard lock(mutex_);
    cached_.push_back(file.file_path);
    if (cached_.size() <= kCachedFilesMax) return;
    // Pruning may have deleted it.
    const int descriptor = open(cached_.front().c_str(), O_RDONLY | O_CLOEXEC);
    cached_.pop_front();
    if (descriptor < 0) return;
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> cached_;
};

}  // namespace

std::shared_ptr<rocksdb::EventListener> NewPageCacheTrimmer() {
  return std::make_shared<PageCacheTrimmer>();
}

}  // namespace bowhead
