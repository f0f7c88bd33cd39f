#include "storage/rocks/options.h"

#include <rocksdb/cache.h>
#include <rocksdb/sst_partitioner.h>
#include <rocksdb/table.h>

#include "base/limits.h"

namespace bowhead {
namespace {

using limits::kKiB;
using limits::kMiB;

// Failures reach us as statuses. RocksDB's own log file would abort Debian's build on a full disk.
class NoLog final : public rocksdb::Logger {
 public:
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}

  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// Both tables are read rarely and in key order, so a small cache will do.
rocksdb::ColumnFamilyOptions CommonOptions(const std::shared_ptr<rocksdb::Cache>& cache) {
  rocksdb::BlockBasedTableOptions table;
  table.checksum = rocksdb::kXXH3;
  table.block_size = 16 * kKiB;
  table.block_cache = cache;
  // Otherwise the indexes take memory in proportion to the store.
  table.cache_index_and_filter_blocks = true;

  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.max_write_buffer_number = 4;
  options.target_file_size_base = 16 * kMiB;
  options.max_bytes_for_level_base = 32 * kMiB;
  // Pruning bounds the store, so a backlog of compactions is no reason to hold up a write.
  options.level0_slowdown_writes_trigger = 256;
  options.level0_stop_writes_trigger = 512;
  options.soft_pending_compaction_bytes_limit = 0;
  options.hard_pending_compaction_bytes_limit = 0;
  options.ttl = 0;
  return options;
}

}  // namespace

rocksdb::DBOptions DatabaseOptions() {
  rocksdb::DBOptions options;
  // The default mode drops, without a word, all that follows a flipped bit.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.track_and_verify_wals_in_manifest = true;
  // The tables leave the log together, so a start replays only what is still in memory.
  options.atomic_flush = true;
  options.max_total_wal_size = 96 * kMiB;
  // Most payloads are never read again, and the page cache would take an eighth of the CPU.
  options.use_direct_io_for_flush_and_compaction = true;
  // A failure stops the node; RocksDB must not carry on behind its back.
  options.max_bgerror_resume_count = 0;

  // There is one writer, and it should not be the one to delete files.
  options.allow_concurrent_memtable_write = false;
  options.enable_write_thread_adaptive_yield = false;
  options.avoid_unnecessary_blocking_io = true;

  // A start must not touch every file.
  options.skip_stats_update_on_db_open = true;
  options.max_file_opening_threads = 1;
  options.max_open_files = 256;
  options.table_cache_numshardbits = 2;

  // Peers that catch up and subscribers read payloads in order, so the kernel should read ahead.
  options.advise_random_on_open = false;

  options.max_manifest_file_size = 4 * kMiB;
  options.manifest_preallocation_size = 64 * kKiB;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> TableDescriptors() {
  const std::shared_ptr<rocksdb::Cache> cache = rocksdb::NewLRUCache(16 * kMiB, 2);

  rocksdb::ColumnFamilyOptions records = CommonOptions(cache);
  records.write_buffer_size = 8 * kMiB;
  // Each kind of row grows at its own end. In files of their own, old rows are left alone.
  records.sst_partitioner_factory = rocksdb::NewSstPartitionerFixedPrefixFactory(1);

  // Payloads go to blob files, so compaction moves only their keys. A blob file is never rewritten,
  // and is deleted with the last key that points into it.
  rocksdb::ColumnFamilyOptions payloads = CommonOptions(cache);
  payloads.write_buffer_size = 16 * kMiB;
  payloads.enable_blob_files = true;

  return {{rocksdb::kDefaultColumnFamilyName, records}, {"payloads", payloads}};
}

}  // namespace bowhead
