#include "client/random_transactions.h"

#include <cstring>
#include <memory>

#include "consensus/payload.h"

namespace bowhead {
namespace {

constexpr size_t kWordBytes = sizeof(uint64_t);

// SplitMix64. Its mixing is one-to-one, so no word ever repeats.
uint64_t NextWord(uint64_t& counter) {
  uint64_t word = counter += 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

}  // namespace

RandomTransactions::RandomTransactions(size_t transaction_bytes, uint64_t seed)
    : transaction_bytes_(transaction_bytes), counter_(seed) {
  AppendTransaction(prefix_, std::string(transaction_bytes, '\0'));
  prefix_bytes_ = prefix_.size() - transaction_bytes;
  prefix_.resize(kWordBytes);
}

Bytes RandomTransactions::operator()(int64_t count) {
  const size_t stride = prefix_bytes_ + transaction_bytes_;
  const size_t size = count * stride;
  // Only whole words are written. What one spills is overwritten by the next, or lands in the
  // slack.
  const auto buffer = std::make_shared_for_overwrite<char[]>(size + kWordBytes);
  uint64_t counter = counter_;
  for (size_t start = 0; start < size; start += stride) {
    char* const transaction = buffer.get() + start;
    std::memcpy(transaction, prefix_.data(), kWordBytes);
    for (size_t offset = prefix_bytes_; offset < stride; offset += kWordBytes) {
      const uint64_t word = NextWord(counter);
      std::memcpy(transaction + offset, &word, kWordBytes);
    }
  }
  counter_ = counter;
  return {buffer, {buffer.get(), size}};
}

}  // namespace bowhead
