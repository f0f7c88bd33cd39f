// Optimal-Hydrozoan: the fast path of Hydrozoan with one vote fewer, which takes evidence in the
// manner of FinWhale.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kOptimalHydrozoan{
    .name = "optimal-hydrozoan",
    .bound = "n >= 3f+2c+k+1 and f+c >= 1",
    .parameter_name = "slack",
    .parameter = &FaultRequest::slack,
    .default_parameter = [](int n, int f, int c) { return kHydrozoan.default_parameter(n, f, c); },
    .allows = [](const FaultClass& x) { return kHydrozoan.allows(x) && x.f + x.c >= 1; },
    .make =
        [](const FaultClass& x) {
          const int p = (x.c + x.parameter) / 2 + 1;
          const int fast = x.n - p;
          const int slow = 2 * x.f + x.c + 1;
          const int certificate = (x.n + x.f) / 2 + 1;
          return Rule{
              .wave = 3,
              .quorum = x.n - x.f - x.c,
              .certificate = certificate,
              .evidence =
                  EvidenceThresholds{.plain = x.n - 2 * x.f - x.c - p, .equivocal = x.f + p},
              .fast = fast,
              .commits =
                  [=](const Support& s) { return s.votes >= fast || s.certificates >= slow; },
              .skips =
                  [=](const Opposition& o) {
                    return o.blames >= certificate && o.without_evidence >= certificate;
                  },
              .rungs = {[](const Support& s) { return s.certificates >= 1; },
                        [=](const Support& s) { return s.evidence >= certificate; }},
          };
        },
};

}  // namespace bowhead
