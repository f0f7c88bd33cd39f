// Who leads which round.
#pragma once

#include <vector>

#include "base/types.h"
#include "consensus/chain.h"

namespace bowhead {

struct Slot {
  Round round;
  ValidatorId leader;

  bool operator==(const Slot&) const = default;
};

struct Schedule {
  // The rotation: the validators that may lead.
  std::vector<ValidatorId> order;
  // Slots in a round, from 1 to the size of the rotation.
  int leaders = 1;
  // Barnacle's next decrease is 2^backoff.
  int backoff = 0;
  // The schedule holds for the rounds above this one.
  Round start;

  bool operator==(const Schedule&) const = default;

  Slot SlotAt(const Chain& chain, Round round, int position) const;
  AuthorSet Rotation() const;
};

}  // namespace bowhead
