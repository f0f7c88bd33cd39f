#pragma once

#include <deque>
#include <functional>

#include "network/transport.h"
#include "node/replica.h"
#include "node/runtime/answerer.h"
#include "node/runtime/api/submissions.h"
#include "node/runtime/api/subscriptions.h"
#include "node/runtime/disk.h"
#include "node/runtime/event_loop.h"
#include "node/runtime/metrics.h"

namespace bowhead {

// The core's thread: it reports all pending events to the Replica, takes one step, and hands the
// effects to the other threads. Those reach the Replica only by posting to the loop.
class Driver {
 public:
  struct Parts {
    EventLoop& loop;
    Replica& replica;
    Transport& transport;
    Disk& disk;
    Answerer& answerer;
    Submissions& submissions;
    Subscriptions& subscriptions;
    Metrics& metrics;
  };

  explicit Driver(Parts parts) : parts_(parts) {}

  // Returns after a signal. Throws Error when the node must stop.
  void Run();
  // In a task of the loop.
  void Receive(Envelope envelope) { inbox_.push_back(std::move(envelope)); }

 private:
  // Returns when to step again.
  Instant Step();
  void Write(Effects& effects, Instant now);

  Parts parts_;
  // Messages wait here while the disk is behind, which in turn stops the reading of peers.
  std::deque<Envelope> inbox_;
  // Small writes ride with the next proposal, or leave at `write_at_`.
  Disk::Job unsent_;
  Instant write_at_ = kNever;
};

}  // namespace bowhead
