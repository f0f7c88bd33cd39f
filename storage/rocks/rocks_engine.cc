#include "storage/rocks/rocks_engine.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "storage/damage.h"
#include "storage/rocks/manifest_mark.h"
#include "storage/rocks/options.h"
#include "storage/rocks/reclaimer.h"
#include "storage/watermark.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

// Holds the sequence number of the last synced write, because RocksDB opens a shortened log without
// complaint.
constexpr std::string_view kSyncedFile = "SYNCED";
// A write's buffer is kept for the next, which saves its page faults, unless it is larger than
// this.
constexpr size_t kBufferKeptBytesMax = 16 * limits::kMiB;

// RocksDB also says "Corruption" of a file that it may not open, or has no descriptor for.
bool IsDamage(const rocksdb::Status& status) {
  const std::string text = status.ToString();
  if (status.IsPathNotFound() || text.find("No such file") != std::string::npos) return true;
  return status.IsCorruption() && text.find("IO error") == std::string::npos;
}

void Check(const rocksdb::Status& status, std::string_view action) {
  if (status.ok()) return;
  if (IsDamage(status)) throw StoreDamage(status.ToString());
  throw Error("cannot {} the store: {}; {}", action, status.ToString(),
              status.IsNoSpace() ? "make room on its disk or lower --retain, and start again"
                                 : "mend that, and start again");
}

// RocksDB takes a database without a log for one that was closed cleanly, but it always leaves one.
void CheckFilesExist(const fs::path& directory) {
  if (!fs::exists(directory / "CURRENT")) throw StoreDamage("its file CURRENT is missing");
  const auto is_log = [](const fs::path& file) { return file.extension() == ".log"; };
  if (std::ranges::none_of(fs::directory_iterator(directory), is_log, &fs::directory_entry::path)) {
    throw StoreDamage("its log is missing");
  }
}

class RocksEngine final : public Engine {
 public:
  RocksEngine(const fs::path& directory, RocksMode mode, std::shared_ptr<File> lock)
      : lock_(std::move(lock)), directory_(directory) {
    rocksdb::DBOptions options = DatabaseOptions();
    options.create_if_missing = options.create_missing_column_families = mode == RocksMode::kCreate;
    std::shared_ptr<ManifestMark> manifest;
    if (mode != RocksMode::kRead) {
      manifest = std::make_shared<ManifestMark>(directory);
      options.listeners.push_back(manifest);
    }
    rocksdb::DB* db = nullptr;
    std::vector<rocksdb::ColumnFamilyHandle*> handles;
    const auto open = [&] {
      return mode == RocksMode::kRead
                 ? rocksdb::DB::OpenForReadOnly(options, directory, TableDescriptors(), &handles,
                                                &db)
                 : rocksdb::DB::Open(options, directory, TableDescriptors(), &handles, &db);
    };
    rocksdb::Status opened = open();
    // Some file systems, such as tmpfs, have no direct I/O.
    if (opened.IsInvalidArgument()) {
      options.use_direct_io_for_flush_and_compaction = false;
      opened = open();
    }
    // A power loss can leave a last, unsynced write with holes in it. What stands before the flaw
    // is kept, and OpenRocks sees whether anything synced came after it.
    log_was_cut_ = opened.IsCorruption() && IsDamage(opened);
    if (log_was_cut_) {
      options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
      opened = open();
    }
    Check(opened, "open");
    db_.reset(db);
    for (rocksdb::ColumnFamilyHandle* handle : handles) tables_.emplace_back(handle);
    CheckBlobFiles();
    if (mode == RocksMode::kRead) return;
    manifest->Record(*db_);
    synced_.emplace(directory / kSyncedFile);
    reclaimer_.emplace([this](const Erase& range) { Compact(range); });
  }

  ~RocksEngine() override {
    if (!reclaimer_) return;
    // Closing does not sync. If this fails, no more is lost than by a power loss.
    if (failure_.ok()) db_->SyncWAL().PermitUncheckedError();
    db_->DisableManualCompaction();
    rocksdb::CancelAllBackgroundWork(db_.get());
  }

  int64_t sequence() const { return static_cast<int64_t>(db_->GetLatestSequenceNumber()); }

  bool log_was_cut() const { return log_was_cut_; }

  void Write(const Changes& changes, bool sync) override {
    batch_.Clear();
    for (const Erase& erase : changes.erases) {
      Check(batch_.DeleteRange(HandleOf(erase.table), erase.from, erase.to), "write to");
    }
    for (const Put& put : changes.puts) {
      Check(batch_.Put(HandleOf(put.table), put.key, put.value.view()), "write to");
    }
    // Unlike a later SyncWAL, this shows readers nothing before it is durable.
    rocksdb::WriteOptions options;
    options.sync = sync;
    if (failure_.ok()) failure_ = db_->Write(options, &batch_);
    Check(failure_, "write to");
    if (sync) synced_->Set(sequence());
    reclaimer_->OnWrite(changes, batch_.GetDataSize());
    if (batch_.GetDataSize() > kBufferKeptBytesMax) batch_ = rocksdb::WriteBatch();
  }

  std::optional<Bytes> Get(Table table, std::string_view key) const override {
    std::string value;
    const rocksdb::Status status = db_->Get({}, HandleOf(table), key, &value);
    if (status.IsNotFound()) return std::nullopt;
    Check(status, "read");
    return Bytes(std::move(value));
  }

  void Scan(std::string_view from, std::string_view to, const Visitor& visit) const override {
    const rocksdb::Slice end(to);
    rocksdb::ReadOptions options;
    options.iterate_upper_bound = &end;
    const std::unique_ptr<rocksdb::Iterator> row(
        db_->NewIterator(options, HandleOf(Table::kRecords)));
    for (row->Seek(from); row->Valid(); row->Next()) {
      if (!visit(row->key().ToStringView(), row->value().ToStringView())) return;
    }
    Check(row->status(), "read");
  }

  uint64_t FreeBytes() const override {
    std::error_code error;
    const fs::space_info space = fs::space(directory_, error);
    if (error)
      throw Error("cannot measure the disk of {}: {}", directory_.string(), error.message());
    return space.available;
  }

 private:
  rocksdb::ColumnFamilyHandle* HandleOf(Table table) const {
    return tables_[static_cast<size_t>(table)].get();
  }

  // RocksDB checks the sizes of its other files itself.
  void CheckBlobFiles() const {
    rocksdb::ColumnFamilyMetaData payloads;
    db_->GetColumnFamilyMetaData(HandleOf(Table::kPayloads), &payloads);
    for (const rocksdb::BlobMetaData& blob : payloads.blob_files) {
      const fs::path file = directory_ / fs::path(blob.blob_file_name).filename();
      if (!fs::exists(file) || fs::file_size(file) < blob.total_blob_bytes) {
        throw StoreDamage(fmt::format("{} is missing or cut short", file.string()));
      }
    }
  }

  // A failure of the disk here also fails the next write, which reports it.
  void Compact(const Erase& range) {
    rocksdb::CompactRangeOptions options;
    options.allow_write_stall = true;
    const rocksdb::Slice from(range.from);
    const rocksdb::Slice to(range.to);
    db_->CompactRange(options, HandleOf(range.table), &from, &to).PermitUncheckedError();
  }

  // Each member needs those before it.
  const std::shared_ptr<File> lock_;
  const fs::path directory_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> tables_;
  rocksdb::WriteBatch batch_;
  bool log_was_cut_ = false;
  // Once a write has failed, touching the log again fails an assertion in Debian's build.
  rocksdb::Status failure_;
  std::optional<Watermark> synced_;
  std::optional<Reclaimer> reclaimer_;
};

}  // namespace

OpenedRocks OpenRocks(const fs::path& directory, RocksMode mode, std::shared_ptr<File> lock) {
  if (mode != RocksMode::kCreate) {
    CheckFilesExist(directory);
    ManifestMark::Check(directory);
  }
  auto engine = std::make_unique<RocksEngine>(directory, mode, std::move(lock));
  const int64_t synced = Watermark::Read(directory / kSyncedFile);
  const bool log_is_short = engine->sequence() < synced || (engine->log_was_cut() && synced == 0);
  return {std::move(engine), log_is_short};
}

}  // namespace bowhead
