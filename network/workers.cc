#include "network/workers.h"

#include <pthread.h>

#include <utility>

namespace bowhead {

Workers::Workers(const char* name, unsigned count) {
  while (threads_.size() < count) {
    pthread_setname_np(threads_.emplace_back([this] { Run(); }).native_handle(), name);
  }
}

void Workers::Post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
}

void Workers::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void Workers::Run() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (stopping_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace bowhead
