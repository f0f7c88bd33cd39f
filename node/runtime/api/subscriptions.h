#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "network/completion_thread.h"
#include "network/server_call.h"
#include "network/workers.h"
#include "storage/store.h"

namespace bowhead {

// Streams the ledger. A subscriber is a cursor: it is served from a cache of the newest commits
// while it keeps up, and from the disk otherwise, and only as fast as it reads.
class Subscriptions {
 public:
  static constexpr size_t kCacheBytesMax = 16 * limits::kMiB;
  // What is read for a subscriber at once ends with the commit that takes it past this.
  static constexpr size_t kBurstBytesMax = limits::kMiB;

  Subscriptions(CompletionThread& thread, const Store& store,
                std::function<void(const std::string& cause)> failed);

  // On the completion thread. Returns false, and refuses the call, if the limit is reached.
  bool HasRoomFor(ServerCall& call) const;
  // Likewise. Without `from`, it starts at the first commit held.
  void Serve(const ServerCallPtr& call, std::optional<CommitIndex> from, std::string consumer);

  // From the core's thread.
  void Publish(const Batch& batch);
  // From any thread.
  void Dismiss(const std::string& dropped_consumer);
  CommitIndex newest() const { return newest_; }
  int count() const { return count_; }
  void Stop() { reader_.Stop(); }

 private:
  struct Subscriber {
    ServerCallPtr call;
    std::string consumer;
    // None until the first commit is sent, for one that starts wherever the store does.
    std::optional<CommitIndex> next;
    // A read or a write is under way.
    bool busy = false;
    // It keeps its place under the limit until the disk has answered, even if its call has ended.
    bool reading = false;
    bool ended = false;
  };
  using SubscriberPtr = std::shared_ptr<Subscriber>;
  // Commits that follow each other, ready to be sent.
  struct Run {
    std::vector<Rope> pieces;
    size_t weight = 0;
    CommitIndex next;

    void Append(const Commit& commit);
  };

  void Forget(const SubscriberPtr& subscriber);
  void Cache(const Commit& commit);
  void Advance(const SubscriberPtr& subscriber);
  void ReadFromDisk(const SubscriberPtr& subscriber, std::optional<CommitIndex> next);
  void OnRead(const SubscriberPtr& subscriber, const Run& run);
  void Resume(const SubscriberPtr& subscriber);
  static size_t Queue(Subscriber& subscriber, const Run& run);

  CompletionThread& thread_;
  const Store& store_;
  std::function<void(const std::string&)> failed_;
  std::set<SubscriberPtr> subscribers_;
  // One commit each. It is filled only while there are subscribers.
  std::map<CommitIndex, Run> cache_;
  size_t cache_weight_ = 0;
  std::atomic<CommitIndex> newest_;
  std::atomic<int> count_ = 0;
  Workers reader_{"history", 1};
};

// For OUT_OF_RANGE.
std::string PrunedMessage(CommitIndex wanted, CommitIndex first_held);

}  // namespace bowhead
