#pragma once

#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include <filesystem>
#include <mutex>

#include "storage/watermark.h"

namespace bowhead {

// RocksDB opens a MANIFEST that has lost its end, and then lacks what its last flushes wrote, from
// the middle of the history. This records how long the file was after each flush.
class ManifestMark final : public rocksdb::EventListener {
 public:
  // Throws StoreDamage if the closed store's MANIFEST is shorter than recorded.
  static void Check(const std::filesystem::path& directory);

  explicit ManifestMark(const std::filesystem::path& directory);

  // Opening flushes too, but tells no listener, so call this once it is open.
  void Record(rocksdb::DB& db);

 private:
  void OnFlushCompleted(rocksdb::DB* db, const rocksdb::FlushJobInfo& flush) override;

  std::mutex mutex_;
  Watermark mark_;
};

}  // namespace bowhead
