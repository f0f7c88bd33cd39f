// Odontoceti, also called Blue Bottle: Orcaella with no crash class, and a link of n-3f.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kOdontoceti{
    .name = "odontoceti",
    .alias = "blue-bottle",
    .bound = "n >= 5f+1 and c = 0",
    .allows = [](const FaultClass& x) { return x.n >= 5 * x.f + 1 && x.c == 0; },
    .make = [](const FaultClass& x) { return kOrcaella.make({x.n, x.f, 0, x.n - 3 * x.f}); },
};

}  // namespace bowhead
