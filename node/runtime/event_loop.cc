#include "node/runtime/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <thread>
#include <utility>

#include "base/error.h"

namespace bowhead {
namespace {

namespace asio = boost::asio;

// So that a stream of tasks cannot put off the next step.
constexpr int kTasksPerStepMax = 1024;

}  // namespace

struct EventLoop::State {
  asio::io_context tasks;
  asio::executor_work_guard<asio::io_context::executor_type> keep_waiting{tasks.get_executor()};
  // A context that watches no descriptor sleeps on a futex, which is cheaper to wake than epoll.
  // So signals have a context of their own.
  asio::io_context signal_context;
  asio::signal_set signals{signal_context, SIGTERM, SIGINT};
  std::jthread signal_thread;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {
  state_->signals.async_wait([this](boost::system::error_code, int) { state_->tasks.stop(); });
  state_->signal_thread = std::jthread([this] { state_->signal_context.run(); });
}

EventLoop::~EventLoop() {
  state_->signal_context.stop();
  state_->signal_thread.join();
}

void EventLoop::Post(std::function<void()> task) { asio::post(state_->tasks, std::move(task)); }

void EventLoop::Fail(const std::string& cause) {
  Post([cause] { throw Error("{}", cause); });
}

bool EventLoop::RunReady(Instant deadline) {
  asio::io_context& tasks = state_->tasks;
  // Asio counts nanoseconds, in which the farthest deadlines overflow.
  const auto farthest = std::chrono::floor<Duration>(Instant::clock::now()) + std::chrono::hours(1);
  tasks.run_one_until(std::min(deadline, farthest));
  for (int count = 1; count < kTasksPerStepMax && tasks.poll_one() > 0; ++count) {
  }
  return !tasks.stopped();
}

}  // namespace bowhead
