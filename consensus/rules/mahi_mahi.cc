// Mahi-Mahi: Mysticeti with a longer wave. A block votes for the least candidate in its history.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kMahiMahi{
    .name = "mahi-mahi",
    .bound = "n >= 3(f+c)+1 and a wave of 4 or 5",
    .parameter_name = "wave",
    .parameter = &FaultRequest::wave,
    .default_parameter = [](int /*n*/, int /*f*/, int /*c*/) { return 4; },
    .allows =
        [](const FaultClass& x) {
          return kMysticeti.allows(x) && (x.parameter == 4 || x.parameter == 5);
        },
    .make =
        [](const FaultClass& x) {
          Rule rule = kMysticeti.make(x);
          rule.wave = x.parameter;
          return rule;
        },
};

}  // namespace bowhead
