#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "node/proposal.h"
#include "storage/signed_round.h"

namespace bowhead {

// The one thread that signs and that writes the store. It takes all that is queued as one write,
// with one sync if there is a proposal. After a failure it does nothing more.
class Disk {
 public:
  static constexpr size_t kTasksMax = 1024;

  struct Job {
    std::vector<Batch> batches;
    // What the batches hold in memory, roughly.
    size_t bytes = 0;
    std::optional<Proposal> proposal;
  };

  // All run on the disk's thread.
  struct Events {
    std::function<void(std::vector<Parcel>, Duration took)> durable;
    std::function<void(const Extent&)> pruned;
    std::function<void(const std::string& consumer)> dropped;
    // full() has become false.
    std::function<void()> room;
    std::function<void(const std::string& cause)> failed;
  };

  Disk(Store& store, const Chain& chain, const KeySeed& seed, SignedRoundFile& signed_round,
       Events events);
  ~Disk() { Stop(); }

  void Write(Job job);
  // Whether limits::kUnwrittenBytesMax is reached.
  bool full() const { return unwritten_ >= limits::kUnwrittenBytesMax; }
  // For other changes to the store. At most one task runs between two writes, so clients cannot
  // starve the rounds. Returns false if too many wait.
  bool Run(std::function<void(Store&)> task);
  // Writes the queued batches, and drops the rest.
  void Stop();

 private:
  void Loop();
  void Perform(Job job);
  void Prune();

  Store& store_;
  const Chain& chain_;
  SigningKey key_;
  SignedRoundFile& signed_round_;
  Events events_;
  Extent extent_;
  Round newest_signed_;
  Instant next_raise_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Job queued_;
  std::deque<std::function<void(Store&)>> tasks_;
  bool stopping_ = false;
  std::atomic<size_t> unwritten_ = 0;
  std::thread thread_;
};

}  // namespace bowhead
