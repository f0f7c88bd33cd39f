#include "client/latencies.h"

#include <algorithm>
#include <numeric>

namespace bowhead {

int64_t Latencies::CountUpTo(Seconds latency) const {
  int64_t count = 0;
  for (const Seconds last : batches_) {
    if (last <= latency) count += std::min<int64_t>((latency - last) / spacing_ + 1, batch_size_);
  }
  return count;
}

std::optional<Seconds> Latencies::Percentile(int percent) const {
  if (batches_.empty()) return std::nullopt;
  const int64_t rank = (count() * percent + 99) / 100;
  auto [low, high] = std::ranges::minmax(batches_);
  high += batch_size_ * spacing_;
  while (high - low > std::chrono::nanoseconds(1)) {
    const Seconds middle = (low + high) / 2;
    (CountUpTo(middle) >= rank ? high : low) = middle;
  }
  return high;
}

std::optional<Seconds> Latencies::Mean() const {
  if (batches_.empty()) return std::nullopt;
  return std::reduce(batches_.begin(), batches_.end()) / batches_.size() +
         (batch_size_ - 1) * spacing_ / 2;
}

std::optional<double> InMilliseconds(std::optional<Seconds> latency) {
  if (!latency) return std::nullopt;
  return std::round(latency->count() * 1e5) / 100;
}

}  // namespace bowhead
