#include "network/completion_thread.h"

#include <grpc/support/time.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>
#include <pthread.h>

#include <utility>

namespace bowhead {
namespace {

using Clock = std::chrono::steady_clock;
using Handler = std::function<void(bool)>;

std::unique_ptr<grpc::ServerCompletionQueue> MakeQueue() {
  struct Queue : grpc::ServerCompletionQueue {};
  return std::make_unique<Queue>();
}

gpr_timespec DeadlineAt(Clock::time_point time) {
  const std::chrono::nanoseconds left = time - Clock::now();
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
}

}  // namespace

CompletionThread::CompletionThread() : queue_(MakeQueue()), thread_([this] { Run(); }) {}

CompletionThread::~CompletionThread() { Stop(); }

void* CompletionThread::Then(std::function<void(bool)> handler) {
  auto* tag = new Handler(std::move(handler));
  ++operations_;
  return tag;
}

void CompletionThread::Discard(void* tag) {
  delete static_cast<Handler*>(tag);
  --operations_;
}

void CompletionThread::Post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() > 1) return;
  }
  const auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
             Then([this, alarm](bool) { RunPosted(); }));
}

void CompletionThread::After(Duration delay, std::function<void()> task) {
  timers_.emplace(Clock::now() + delay, std::move(task));
}

void CompletionThread::Stop() {
  if (!thread_.joinable()) return;
  Post([this] { stopping_ = true; });
  thread_.join();
}

void CompletionThread::RunPosted() {
  std::vector<std::function<void()>> tasks;
  {
    const std::scoped_lock lock(mutex_);
    tasks.swap(posted_);
  }
  for (const auto& task : tasks) task();
}

void CompletionThread::Run() {
  pthread_setname_np(pthread_self(), "network");
  void* tag = nullptr;
  bool ok = false;
  // Starting an operation on a queue that is shut down aborts, so it stays open for the last one.
  while (!stopping_ || operations_ > 0) {
    const gpr_timespec deadline = timers_.empty() || stopping_ ? gpr_inf_future(GPR_CLOCK_MONOTONIC)
                                                               : DeadlineAt(timers_.begin()->first);
    if (queue_->AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT) {
      // Counting first shows ThreadSanitizer, which cannot see into gRPC, that Then came before.
      --operations_;
      (*std::unique_ptr<Handler>(static_cast<Handler*>(tag)))(ok);
    }
    while (!stopping_ && !timers_.empty() && timers_.begin()->first <= Clock::now()) {
      timers_.extract(timers_.begin()).mapped()();
    }
  }
  timers_.clear();
  queue_->Shutdown();
  while (queue_->Next(&tag, &ok)) {
  }
}

}  // namespace bowhead
