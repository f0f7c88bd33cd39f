// Orcaella: two rounds under Byzantine and crash faults. A quorum of votes commits, and `link`
// votes in the history of the anchor commit indirectly.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kOrcaella{
    .name = "orcaella",
    .bound = "n >= 5f+3c+1 and 2f+c+1 <= link <= n-3f-2c",
    .parameter_name = "link",
    .parameter = &FaultRequest::link,
    .default_parameter = [](int n, int f, int c) { return n - 3 * f - 2 * c; },
    .allows =
        [](const FaultClass& x) {
          const int link = x.parameter;
          return 2 * x.f + x.c + 1 <= link && link <= x.n - 3 * x.f - 2 * x.c;
        },
    .make =
        [](const FaultClass& x) {
          const int quorum = x.n - x.f - x.c;
          const int link = x.parameter;
          return Rule{
              .wave = 2,
              .quorum = quorum,
              .commits = [=](const Support& s) { return s.votes >= quorum; },
              .skips = [=](const Opposition& o) { return o.blames >= quorum; },
              .rungs = {[=](const Support& s) { return s.votes >= link; }},
          };
        },
};

}  // namespace bowhead
