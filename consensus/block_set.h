#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>

namespace bowhead {

// A set of blocks of one round, by their positions in it. Twins can make a round larger than the
// committee, so the set grows; short of that it never allocates.
class BlockSet {
 public:
  void Insert(size_t position) {
    if (words_.size() <= position / 64) words_.resize(position / 64 + 1);
    words_[position / 64] |= uint64_t{1} << (position % 64);
  }
  bool Contains(size_t position) const {
    return ((Word(position / 64) >> (position % 64)) & 1) != 0;
  }

  int CountShared(const BlockSet& other) const {
    int count = 0;
    for (size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.Word(i));
    return count;
  }

  BlockSet& operator|=(const BlockSet& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.Word(i);
    return *this;
  }
  BlockSet operator&(const BlockSet& other) const {
    BlockSet result = *this;
    for (size_t i = 0; i < words_.size(); ++i) result.words_[i] &= other.Word(i);
    return result;
  }
  BlockSet operator-(const BlockSet& other) const {
    BlockSet result = *this;
    for (size_t i = 0; i < words_.size(); ++i) result.words_[i] &= ~other.Word(i);
    return result;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(64 * i + std::countr_zero(rest));
      }
    }
  }

 private:
  uint64_t Word(size_t index) const { return index < words_.size() ? words_[index] : 0; }

  boost::container::small_vector<uint64_t, 2> words_;
};

}  // namespace bowhead
