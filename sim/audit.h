#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "node/replica.h"
#include "sim/checkers/liveness.h"
#include "sim/checkers/safety.h"
#include "sim/checkers/storage.h"
#include "sim/meter.h"
#include "sim/timeline.h"

namespace bowhead::sim {

// Watches the correct validators, and ignores the others. It hands what they do to the checkers and
// the meter, and counts the rare paths. Any method may throw Violation.
class Audit {
 public:
  Audit(const Scenario& scenario, const Chain& chain, const Timeline& timeline);

  void OnStart(ValidatorId id, const Recovered& recovered);
  void OnStop(ValidatorId id, const Replica& replica);
  // The store was wiped, or replaced by an old copy.
  void OnDataLoss(ValidatorId id);
  void OnSubmit(ValidatorId id, Ticket ticket);
  void OnStep(ValidatorId id, const Replica& replica, const Effects& effects);
  void OnSend(ValidatorId id, const Message& message);
  void OnReceive(const Message& message);
  void OnEncoded(ValidatorId id, uint64_t bytes);
  // At the end of the run, for each validator that is up.
  void OnEnd(ValidatorId id, const Replica& replica, const Store& store);
  void Count(Path path, int64_t times = 1) { result_.paths[path] += times; }

  // Whether the run has shown all that it must.
  bool IsDone() { return liveness_.Check(timeline_.now()); }
  Result TakeResult();

 private:
  struct Record {
    StorageChecker storage;
    int64_t steps = 0;
    bool started = false;
    // It has lost data, and has yet to sign again.
    bool restored = false;
    // Of its newest message that has reached a peer.
    Round heard;
  };

  void OnResume(ValidatorId id, const Checkpoint& checkpoint);
  void OnLedger(ValidatorId id, const Effects& effects);
  void OnNewCommit(const Commit& commit);
  void OnNewState(const CommitterState& state);
  void OnStatus(ValidatorId id, const ReplicaStatus& status);

  const Scenario& scenario_;
  const Chain& chain_;
  const Timeline& timeline_;
  const Roles roles_;
  SafetyChecker safety_;
  LivenessChecker liveness_;
  Meter meter_;
  std::vector<Record> records_;
  std::set<std::pair<Round, ValidatorId>> delivered_;
  Schedule schedule_;
  Result result_;
};

}  // namespace bowhead::sim
