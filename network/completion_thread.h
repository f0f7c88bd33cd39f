#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/types.h"

namespace grpc {
class ServerCompletionQueue;
}

namespace bowhead {

// A gRPC completion queue and the thread that runs its handlers, one at a time. Use one in a
// process: threads that poll wake each other for every packet. Handlers must not throw.
class CompletionThread {
 public:
  CompletionThread();
  ~CompletionThread();

  // For calls of clients and servers alike.
  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // The tag for exactly one operation. The handler gets whether it succeeded, and should own
  // whatever the operation uses.
  void* Then(std::function<void(bool)> handler);
  // For a tag that gRPC will never return.
  void Discard(void* tag);
  // Runs the task on the thread, after those posted earlier.
  void Post(std::function<void()> task);
  // Only from the thread. The delay is rounded up to milliseconds.
  void After(Duration delay, std::function<void()> task);

  // Drops the timers, waits until no operation is left, and ends the thread. Cancel all calls
  // first, and post nothing afterwards.
  void Stop();

 private:
  void Run();
  void RunPosted();

  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::atomic<int64_t> operations_ = 0;
  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  std::multimap<std::chrono::steady_clock::time_point, std::function<void()>> timers_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace bowhead
