// Nemo-Nemo: two rounds under crash faults. A majority of votes commits, one vote in the history of
// the anchor commits indirectly, and there is no direct skip.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kNemoNemo{
    .name = "nemo-nemo",
    .bound = "n >= 2c+1 and f = 0",
    .allows = [](const FaultClass& x) { return x.n >= 2 * x.c + 1 && x.f == 0; },
    .make =
        [](const FaultClass& x) {
          const int majority = x.n / 2 + 1;
          return Rule{
              .wave = 2,
              .quorum = majority,
              .commits = [=](const Support& s) { return s.votes >= majority; },
              .skips = [](const Opposition&) { return false; },
              .rungs = {[](const Support& s) { return s.votes >= 1; }},
          };
        },
};

}  // namespace bowhead
