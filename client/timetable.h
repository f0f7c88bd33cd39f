#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace bowhead {

using Seconds = std::chrono::duration<double>;

// When an open-loop load means to send: transaction i at i / rate, whatever has happened to those
// before it. Neighbours that fall within a millisecond form a batch, which is due with its last.
class Timetable {
 public:
  Timetable(double rate, int64_t batch_size_max)
      : rate_(rate), batch_size_(std::clamp<int64_t>(rate / 1000, 1, batch_size_max)) {}

  Seconds spacing() const { return Seconds(1 / rate_); }
  int64_t batch_size() const { return batch_size_; }

  Seconds Due(int64_t batch) const { return Seconds(((batch + 1) * batch_size_ - 1) / rate_); }
  // How many batches are due before this time.
  int64_t DueBefore(Seconds time) const {
    return static_cast<int64_t>(std::ceil(time.count() * rate_)) / batch_size_;
  }

 private:
  double rate_;
  int64_t batch_size_;
};

}  // namespace bowhead
