#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "consensus/sequencer.h"
#include "tests/support/test_dag.h"

namespace bowhead {

inline constexpr ValidatorId kA(0), kB(1), kC(2), kD(3);

// The message of the `Failure` that `action` throws.
template <typename Failure = InvalidInput, typename Action>
std::string Refusal(const Action& action) {
  try {
    action();
  } catch (const Failure& error) {
    return error.what();
  }
  return "accepted";
}

// As in "a1 direct", "skip indirect" or "undecided".
inline std::string Describe(const TestDag& blocks, const std::optional<Verdict>& verdict) {
  if (!verdict) return "undecided";
  return fmt::format("{} {}", verdict->block ? blocks.NameOf(*verdict->block) : "skip",
                     NameOf(verdict->route));
}

// A DAG with its sequencer, and all that has come of them.
struct Ledger {
  explicit Ledger(const Chain& chain) : Ledger(chain, InitialCheckpoint(chain)) {}
  Ledger(const Chain& chain, const Checkpoint& start) : dag(chain), sequencer(chain, dag, start) {}

  void Drain() {
    while (const auto decision = sequencer.Next()) {
      decisions.push_back(*decision);
      if (decision->commit) commits.push_back(decision->commit);
    }
  }
  void Take(const TestDag& blocks) {
    blocks.InsertInto(dag);
    Drain();
  }

  Dag dag;
  Sequencer sequencer;
  std::vector<Decision> decisions;
  std::vector<CommitPtr> commits;
};

}  // namespace bowhead
