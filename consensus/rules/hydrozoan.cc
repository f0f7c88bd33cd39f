// Hydrozoan: a fast and a slow path under Byzantine and crash faults. Each two spare validators, or
// crash faults, let the fast path miss one more vote.
#include "consensus/rules/cards.h"

namespace bowhead {

const RuleCard kHydrozoan{
    .name = "hydrozoan",
    .bound = "n >= 3f+2c+k+1",
    .parameter_name = "slack",
    .parameter = &FaultRequest::slack,
    .default_parameter = [](int n, int f, int c) { return n - 3 * f - 2 * c - 1; },
    .allows =
        [](const FaultClass& x) {
          const int k = x.parameter;
          return k >= 0 && x.n >= 3 * x.f + 2 * x.c + k + 1;
        },
    .make =
        [](const FaultClass& x) {
          const int p = (x.c + x.parameter) / 2;
          const int fast = x.n - p;
          const int slow = 2 * x.f + x.c + 1;
          const int weak = x.f + p + 1;
          return Rule{
              .wave = 3,
              .quorum = x.n - x.f - x.c,
              .certificate = (x.n + x.f) / 2 + 1,
              .fast = fast,
              .commits =
                  [=](const Support& s) { return s.votes >= fast || s.certificates >= slow; },
              .skips = [=](const Opposition& o) { return o.blames >= fast; },
              .rungs = {[](const Support& s) { return s.certificates >= 1; },
                        [=](const Support& s) { return s.votes >= weak; }},
          };
        },
};

}  // namespace bowhead
