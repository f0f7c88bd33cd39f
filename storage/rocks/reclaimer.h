#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "storage/engine.h"

namespace bowhead {

// An erase only hides rows. This compacts the erased ranges on a thread of its own, soon enough to
// bound the disk, and rarely enough to cost little.
class Reclaimer {
 public:
  using Compact = std::function<void(const Engine::Erase& range)>;

  explicit Reclaimer(Compact compact);

  // Call it after each write, with the write's size.
  void OnWrite(const Engine::Changes& changes, uint64_t bytes);

 private:
  void Run(const std::stop_token& stop);

  Compact compact_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  // For each table and kind of key, where the erased keys end.
  std::map<std::pair<Engine::Table, char>, std::string> ends_;
  uint64_t bytes_written_ = 0;
  std::jthread thread_;
};

}  // namespace bowhead
