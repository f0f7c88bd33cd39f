// The record beside the key: a lower bound on the highest round that the key has signed. A store
// that is behind it has lost data.
#pragma once

#include <filesystem>

#include "base/types.h"
#include "storage/watermark.h"

namespace bowhead {

class SignedRoundFile {
 public:
  // Creates the file if it is missing. Throws Error if it cannot be written.
  explicit SignedRoundFile(const std::filesystem::path& path) : mark_(path) {}

  // 0 if the file was missing or unreadable.
  Round round() const { return Round(mark_.value()); }
  // Call it once the store has synced the round, so that the record is never ahead of a sound
  // store. It never lowers the record. One small write and no sync: the record survives a kill, and
  // may lag after a power loss. Throws Error.
  void Raise(Round signed_round) {
    if (signed_round > round()) mark_.Set(signed_round.value);
  }

 private:
  Watermark mark_;
};

}  // namespace bowhead
