// Safe Skip: the blocks that a skip message stands for are derived, never sent. Each copies the
// parents of a donor, the block of the target's author in its round.
#pragma once

#include <vector>

#include "consensus/dag.h"

namespace bowhead {

// The donors for the skipped rounds above the floor, lowest first. The target must be held.
std::vector<const Vertex*> Donors(const Dag& dag, const SkipHeader& skip);

// The donor's parents, with the skipper's `previous` block in place of any other by the skipper.
// `previous` is null if it has sunk to the floor, as the donor's parents then have.
BlockSet FilledParents(const Dag& dag, const Vertex& donor, const Vertex* previous);

// Whether a correct validator's skip would fill only valid blocks.
bool CanSkip(const Dag& dag, const Rule& rule, const SkipHeader& skip);

}  // namespace bowhead
