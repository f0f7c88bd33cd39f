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

// Whether a validator has run on this directory.
bool IsStarted(const std::filesystem::path& directory);

struct OpenedStore {
  // Formatted, and locked against other processes.
  std::unique_ptr<Engine> engine;
  // If not empty: what was lost, and what was done about it. The store is then suspect.
  std::string loss;
};

// Binds a new key's store to the chain. A missing store is created, and a damaged one is first
// moved aside. Throws UsageError, and changes nothing, if the store has another format, chain or
// owner. Throws Error if another process has the store open.
OpenedStore OpenStore(const std::filesystem::path& directory, const Chain& chain, ValidatorId owner,
                      uint64_t retain_bytes);

// Opens a stopped node's store and changes no file. Null if the store has yet to be started. Throws
// like OpenStore, and StoreDamage.
std::unique_ptr<const Engine> OpenStoreToRead(const std::filesystem::path& directory,
                                              const Chain& chain, ValidatorId owner);

}  // namespace bowhead
