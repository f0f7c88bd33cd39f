#include "consensus/schedule.h"

namespace bowhead {

Slot Schedule::SlotAt(const Chain& chain, Round round, int position) const {
  // Liveness needs a wave of rounds in a row whose first leaders are correct. A short rotation
  // may have no such run, unless each leader holds its position for a whole wave.
  const int wave = chain.rule().wave;
  const int faulty = chain.faults().f + chain.faults().c;
  const int64_t turn = std::ssize(order) > wave * faulty ? round.value : round.value / wave;
  return {round, order[(turn + position) % std::ssize(order)]};
}

AuthorSet Schedule::Rotation() const {
  AuthorSet rotation;
  for (const ValidatorId validator : order) rotation.Insert(validator);
  return rotation;
}

}  // namespace bowhead
