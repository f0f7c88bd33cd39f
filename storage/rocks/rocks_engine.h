// The Engine of a real node.
#pragma once

#include <filesystem>
#include <memory>

#include "storage/engine.h"
#include "storage/file.h"

namespace bowhead {

enum class RocksMode { kCreate, kWrite, kRead };

struct OpenedRocks {
  std::unique_ptr<Engine> engine;
  // Writes that were synced are gone from the end of the log. The next synced write clears this.
  bool log_is_short = false;
};

// The engine keeps `lock` until it has closed. Throws StoreDamage if files are damaged or missing,
// and Error for what may pass, such as a full disk.
OpenedRocks OpenRocks(const std::filesystem::path& directory, RocksMode mode,
                      std::shared_ptr<File> lock);

}  // namespace bowhead
