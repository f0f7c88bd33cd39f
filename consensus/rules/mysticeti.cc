// Mysticeti: a quorum of votes makes a certificate, and a quorum of certificates commits.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kMysticeti{
    .name = "mysticeti",
    .bound = "n >= 3(f+c)+1",
    .allows = [](const FaultClass& x) { return x.n >= 3 * (x.f + x.c) + 1; },
    .make =
        [](const FaultClass& x) {
          const int quorum = x.n - x.f - x.c;
          return Rule{
              .wave = 3,
              .quorum = quorum,
              .certificate = quorum,
              .commits = [=](const Support& s) { return s.certificates >= quorum; },
              .skips = [=](const Opposition& o) { return o.blames >= quorum; },
              .rungs = {[](const Support& s) { return s.certificates >= 1; }},
          };
        },
};

}  // namespace bowhead
