#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace bowhead {

// Named threads that take tasks in order. The callers bound the queue. Tasks must not throw.
class Workers {
 public:
  Workers(const char* name, unsigned count);
  ~Workers() { Stop(); }

  void Post(std::function<void()> task);
  // Waits for the tasks that have begun. The others, and any posted later, never run.
  void Stop();

 private:
  void Run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace bowhead
