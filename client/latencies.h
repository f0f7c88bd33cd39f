#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "client/timetable.h"

namespace bowhead {

// The latency of every transaction, exactly, in one number for each batch: a batch has one receipt,
// and the timetable tells how much earlier than its last transaction each of the others was due.
class Latencies {
 public:
  explicit Latencies(const Timetable& timetable)
      : batch_size_(timetable.batch_size()), spacing_(timetable.spacing()) {}

  // Takes the latency of the batch's last transaction.
  void AddBatch(Seconds latency) { batches_.push_back(latency); }

  int64_t count() const { return std::ssize(batches_) * batch_size_; }
  // The least latency that this share of the transactions do not exceed, to the nanosecond.
  std::optional<Seconds> Percentile(int percent) const;
  std::optional<Seconds> Mean() const;

 private:
  int64_t CountUpTo(Seconds latency) const;

  int64_t batch_size_;
  Seconds spacing_;
  std::vector<Seconds> batches_;
};

// Rounded to a hundredth, for printing.
std::optional<double> InMilliseconds(std::optional<Seconds> latency);

}  // namespace bowhead
