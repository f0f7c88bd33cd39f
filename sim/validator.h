#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "node/replica.h"
#include "sim/adversary.h"
#include "sim/memory_engine.h"
#include "sim/network.h"

namespace bowhead::sim {

// One machine: a disk, and at times a process that drives a real Replica over a real Store, as the
// runtime does.
class Validator : private Network::Endpoint {
 public:
  // `adversary` is null for a correct validator.
  Validator(World& world, Network& network, ValidatorId id, Adversary* adversary);

  bool running() const { return process_.has_value(); }
  void Submit(Ticket ticket, Payload request);

  // Takes the copy that an old-copy fault will put back.
  void BackUp(const Fault& fault) { backups_[&fault] = engine_; }
  // What a fault does at its start, beyond being in force.
  void Strike(const Fault& fault);
  // Starts, freezes or thaws the process, as the faults in force have it.
  void Review();
  void Finish();

 private:
  struct Job {
    std::vector<Batch> batches;
    std::optional<Proposal> proposal;
  };
  struct Process {
    Process(World& world, Engine& engine, ValidatorId id);

    Store store;
    std::optional<Replica> replica;
    bool step_due = false;
    Duration stepped_at{0};
    int steps_in_instant = 0;
    // When the replica wants a step, and the earliest timer that is set.
    Duration wake_at = kForever;
    Duration timer_at = kForever;
    Job queued;
    std::optional<Job> writing;
    bool write_due = false;
    bool write_timer_set = false;
  };

  void OnMessage(ValidatorId from, const Message& message) override;
  void OnLink(ValidatorId peer, bool up) override;

  // Runs the action only if the process is still the same.
  template <typename Action>
  Timeline::Action IfAlive(Action action);
  void Start();
  void Stop();
  void StepSoon();
  void Step();
  void SetTimer();
  void Send(const AuthorSet& to, Message message);

  void Queue(Effects& effects);
  void StartWrite();
  void FinishWrite();
  Duration DiskDelay();

  World& world_;
  Network& network_;
  ValidatorId id_;
  Adversary* adversary_;

  MemoryEngine engine_;
  std::map<const Fault*, MemoryEngine> backups_;
  // The record beside the key, and whether the next start is with --restored.
  Round signed_round_;
  bool restored_ = false;

  std::optional<Process> process_;
  int life_ = 0;
  bool frozen_ = false;
  Duration clock_error_{0};
  Duration disk_penalty_{0};
};

}  // namespace bowhead::sim
