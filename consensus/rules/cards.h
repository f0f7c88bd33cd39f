// To add a rule, write its card in a file of its own and name it here and in rule.cc's list.
#pragma once

#include "consensus/rules/rule.h"

namespace bowhead {

extern const RuleCard kMysticeti, kMahiMahi, kOdontoceti, kOrcaella, kNemoNemo, kFinWhale,
    kHydrozoan, kOptimalHydrozoan;

}  // namespace bowhead
