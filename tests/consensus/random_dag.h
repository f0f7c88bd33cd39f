#pragma once

#include <random>
#include <vector>

#include "consensus/chain.h"
#include "consensus/signed.h"

namespace bowhead {

using Random = std::mt19937_64;

// Valid blocks that crowd the rule's thresholds: most have a bare quorum of parents, some authors
// are shunned, f make twins and c halt. They have no signatures, and come round by round.
std::vector<Parcel> RandomDag(const Chain& chain, int rounds, Random& random);

// The same blocks in an order in which a validator might admit them: each after its history.
std::vector<Parcel> RandomArrival(const std::vector<Parcel>& parcels, Random& random);

}  // namespace bowhead
