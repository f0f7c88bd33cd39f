// FinWhale: all but p votes commit in two rounds, and certificates in three. A fast commit leaves
// evidence in the round above the votes, which the skip rule and the indirect rule respect.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kFinWhale{
    .name = "finwhale",
    .bound = "n = 3f+2p-1 with 1 <= p <= f, and c = 0",
    .parameter_name = "fast_misses",
    .parameter = &FaultRequest::fast_misses,
    .default_parameter = [](int n, int f, int /*c*/) { return (n + 1 - 3 * f) / 2; },
    .allows =
        [](const FaultClass& x) {
          const int p = x.parameter;
          return x.n == 3 * x.f + 2 * p - 1 && 1 <= p && p <= x.f && x.c == 0;
        },
    .make =
        [](const FaultClass& x) {
          const int p = x.parameter;
          const int fast = x.n - p;
          const int slow = 2 * x.f + p;
          return Rule{
              .wave = 3,
              .quorum = x.n - x.f,
              .certificate = slow,
              .evidence = EvidenceThresholds{.plain = x.f + p - 1, .equivocal = x.f + p},
              .fast = fast,
              .commits =
                  [=](const Support& s) { return s.votes >= fast || s.certificates >= slow; },
              .skips =
                  [=](const Opposition& o) {
                    return o.dissent >= slow && o.without_evidence >= slow;
                  },
              .rungs = {[=](const Support& s) {
                return s.certificates >= 1 || s.evidence >= slow;
              }},
          };
        },
};

}  // namespace bowhead
