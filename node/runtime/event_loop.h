#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/types.h"

namespace bowhead {

// The loop of the core's thread, on Boost.Asio. From its construction on, SIGTERM and SIGINT stop
// the loop rather than the process.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // From any thread.
  void Post(std::function<void()> task);
  // Makes RunReady throw an Error with this cause.
  void Fail(const std::string& cause);

  // Waits for a task or the deadline, and runs the tasks that are ready. False after a signal.
  bool RunReady(Instant deadline);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bowhead
