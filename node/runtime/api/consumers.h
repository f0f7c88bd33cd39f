#pragma once

#include <functional>

#include "node/runtime/api/subscriptions.h"
#include "node/runtime/disk.h"

namespace bowhead {

// The calls that may name a consumer. They change the store, so they pass through the disk's
// thread. Use it on the completion thread.
class Consumers {
 public:
  Consumers(CompletionThread& thread, Disk& disk, Subscriptions& subscriptions)
      : thread_(thread), disk_(disk), subscriptions_(subscriptions) {}

  void Subscribe(const ServerCallPtr& call);
  void Acknowledge(const ServerCallPtr& call);
  void Remove(const ServerCallPtr& call);

 private:
  // Runs on the completion thread, once the change is made.
  using Sequel = std::function<void()>;

  void Change(const ServerCallPtr& call, std::function<Sequel(Store&)> change);

  CompletionThread& thread_;
  Disk& disk_;
  Subscriptions& subscriptions_;
};

}  // namespace bowhead
