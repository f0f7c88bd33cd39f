#include "storage/rocks/reclaimer.h"

#include <algorithm>
#include <chrono>

#include "base/limits.h"

namespace bowhead {
namespace {

// After a pass, the next waits for the sooner of these.
constexpr std::chrono::seconds kPause(2);
constexpr uint64_t kPauseBytes = 48 * limits::kMiB;

}  // namespace

Reclaimer::Reclaimer(Compact compact)
    : compact_(std::move(compact)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Reclaimer::OnWrite(const Engine::Changes& changes, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  for (const Engine::Erase& erase : changes.erases) {
    std::string& end = ends_[{erase.table, erase.from.front()}];
    end = std::max(end, erase.to);
  }
  const bool pause_ends = bytes_written_ < kPauseBytes && bytes_written_ + bytes >= kPauseBytes;
  bytes_written_ += bytes;
  if (pause_ends || !changes.erases.empty()) wake_.notify_one();
}

void Reclaimer::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !ends_.empty(); }) && !stop.stop_requested()) {
    const auto ends = std::exchange(ends_, {});
    bytes_written_ = 0;
    lock.unlock();
    // Starting from the kind's first key also takes what an earlier process erased and left.
    for (const auto& [start, end] : ends) compact_({start.first, {start.second}, end});
    lock.lock();
    wake_.wait_for(lock, stop, kPause, [&] { return bytes_written_ >= kPauseBytes; });
  }
}

}  // namespace bowhead
