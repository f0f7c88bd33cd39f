#include "node/runtime/disk.h"

#include <pthread.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "network/clock.h"

namespace bowhead {
namespace {

// Writing the record beside the key in every round would add to the journal that each sync flushes.
constexpr Duration kRaisePeriod = std::chrono::milliseconds(100);

}  // namespace

Disk::Disk(Store& store, const Chain& chain, const KeySeed& seed, SignedRoundFile& signed_round,
           Events events)
    : store_(store),
      chain_(chain),
      key_(seed),
      signed_round_(signed_round),
      events_(std::move(events)),
      extent_(store.extent()),
      thread_([this] {
        pthread_setname_np(pthread_self(), "disk");
        try {
          Loop();
        } catch (const std::exception& error) {
          events_.failed(error.what());
        }
      }) {}

void Disk::Write(Job job) {
  unwritten_ += job.bytes;
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(job.batches, std::back_inserter(queued_.batches));
    queued_.bytes += job.bytes;
    if (job.proposal) queued_.proposal = std::move(job.proposal);
  }
  changed_.notify_one();
}

bool Disk::Run(std::function<void(Store&)> task) {
  {
    const std::scoped_lock lock(mutex_);
    if (tasks_.size() >= kTasksMax) return false;
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
  return true;
}

void Disk::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Disk::Loop() {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] {
      return stopping_ || queued_.proposal || !queued_.batches.empty() || !tasks_.empty();
    });
    Job job = std::exchange(queued_, {});
    std::function<void(Store&)> task;
    last = stopping_;
    if (last) {
      job.proposal.reset();
    } else if (!tasks_.empty()) {
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    lock.unlock();

    Perform(std::move(job));
    if (task) task(store_);
    Prune();
  }
  signed_round_.Raise(newest_signed_);
}

void Disk::Perform(Job job) {
  const Instant began = Now();
  const Signer sign = [this](const Digest& digest) { return key_.Sign(digest); };
  std::vector<Parcel> own = Persist(store_, chain_, sign, std::move(job.batches), job.proposal);
  if (!own.empty()) newest_signed_ = own.back().message->top.round;
  if (job.proposal) events_.durable(std::move(own), Now() - began);
  if (unwritten_.fetch_sub(job.bytes) >= limits::kUnwrittenBytesMax && !full()) events_.room();
  if (newest_signed_ > signed_round_.round() && began >= next_raise_) {
    signed_round_.Raise(newest_signed_);
    next_raise_ = began + kRaisePeriod;
  }
}

void Disk::Prune() {
  for (const std::string& consumer : store_.Prune()) events_.dropped(consumer);
  if (const Extent extent = store_.extent(); extent != extent_) {
    extent_ = extent;
    events_.pruned(extent);
  }
}

}  // namespace bowhead
