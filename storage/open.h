// A validator's store in RocksDB.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "consensus/chain.h"
#include "storage/engine.h"

namespace bowhead {

// Creates the empty store of a new key, before its committee is known. A first start on it needs
// only a quorum of peers. Throws UsageError if the directory holds anything.
void CreateStore(const std::filesystem::path& directory, const PublicKey& owner);

struct OpenedStore {
  // Formatted, and locked against other processes.
  std::unique_ptr<Engine> engine;
  // If not empty: why the store was replaced by an empty, suspect one.
  std::string loss;
};

// Binds a new key's store to the chain. A missing store is created, and a damaged one is first
// moved aside. Throws Error if another process has the store open.
OpenedStore OpenStore(const std::filesystem::path& directory, const Chain& chain, ValidatorId owner,
                      uint64_t retain_bytes);

}  // namespace bowhead
