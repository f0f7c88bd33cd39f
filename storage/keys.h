// The keys of the store. Numbers are big-endian, so that keys sort like the values they name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "consensus/reference.h"

namespace bowhead::keys {

// A key's first byte.
enum class Kind : char {
  kBlock = 'b',
  kCommit = 'c',
  kEvidence = 'e',
  kIdentity = 'i',
  kCheckpoint = 'k',
  kMilestone = 'm',
  kNewest = 'n',
  kProgress = 'p',
  kRecentMilestones = 'r',
  kState = 's',
  kConsumer = 'u',
};

// The key of a kind that has one row, and the start of any other kind's range.
std::string Of(Kind kind);
std::string EndOf(Kind kind);
std::string Of(Kind kind, CommitIndex index);
std::string Of(Kind kind, ValidatorId author);
// Of both the block's row and its payload.
std::string Of(const BlockRef& ref);
// Sorts after the blocks of this round and before those of the next.
std::string Above(Round round);
std::string OfConsumer(std::string_view name);

// The first two throw StoreDamage.
BlockRef BlockIn(std::string_view key);
CommitIndex IndexIn(std::string_view key);
std::string ConsumerIn(std::string_view key);

}  // namespace bowhead::keys
