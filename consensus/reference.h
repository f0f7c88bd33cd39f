#pragma once

#include <compare>

#include "base/crypto.h"
#include "base/types.h"

namespace bowhead {

// Names one block. References sort in the order of delivery.
struct BlockRef {
  Round round;
  ValidatorId author;
  Digest digest{};

  auto operator<=>(const BlockRef&) const = default;
};

// Sorts before every block of the round.
inline BlockRef StartOf(Round round) { return {.round = round}; }

}  // namespace bowhead
