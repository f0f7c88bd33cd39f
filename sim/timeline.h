#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/types.h"

namespace bowhead::sim {

// The virtual clock. Times count from the start of the run.
class Timeline {
 public:
  using Action = std::function<void()>;

  Duration now() const { return now_; }

  // Actions of one instant run in the order in which they were added.
  void At(Duration time, Action action) { Add(std::max(time, now_), false, std::move(action)); }
  void After(Duration delay, Action action) { At(now_ + delay, std::move(action)); }
  // Runs when nothing else is left to happen in this instant.
  void Last(Action action) { Add(now_, true, std::move(action)); }

  void RunUntil(Duration end) {
    while (!events_.empty() && events_.front().time <= end) {
      std::ranges::pop_heap(events_, IsLater);
      const Event event = std::move(events_.back());
      events_.pop_back();
      now_ = event.time;
      event.action();
    }
    now_ = end;
  }

 private:
  struct Event {
    Duration time;
    bool last;
    uint64_t number;
    Action action;
  };

  static bool IsLater(const Event& one, const Event& other) {
    return std::tie(one.time, one.last, one.number) >
           std::tie(other.time, other.last, other.number);
  }
  void Add(Duration time, bool last, Action action) {
    events_.push_back({time, last, added_++, std::move(action)});
    std::ranges::push_heap(events_, IsLater);
  }

  Duration now_{0};
  uint64_t added_ = 0;
  std::vector<Event> events_;
};

}  // namespace bowhead::sim
