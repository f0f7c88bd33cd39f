#pragma once

#include <cstdint>
#include <iterator>
#include <random>

#include "base/crypto.h"
#include "base/validators.h"

namespace bowhead::sim {

// The standard fixes its engines but not its distributions, so these are our own, and in integers:
// a seed gives the same run on any platform. Never draw twice among the arguments of one call, as
// their order is the compiler's choice.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Next() { return engine_(); }

  // Both ends are included.
  int Between(int least, int most) { return least + static_cast<int>(Below(most - least + 1)); }
  Duration Between(Duration least, Duration most) {
    return least + Duration(Below((most - least).count() + 1));
  }
  Duration UpTo(Duration most) { return Between(Duration(0), most); }
  bool Percent(int chance) { return Below(100) < chance; }

  template <typename Range>
  auto Pick(const Range& range) {
    return range[Below(std::ssize(range))];
  }
  ValidatorId Pick(const AuthorSet& set) {
    auto member = set.begin();
    for (int64_t steps = Below(set.Weight()); steps > 0; --steps) ++member;
    return *member;
  }
  // At most `count` members.
  AuthorSet Sample(const AuthorSet& set, int count) {
    AuthorSet sample;
    while (sample.Weight() < count && sample != set) sample.Insert(Pick(set - sample));
    return sample;
  }
  Digest AnyDigest() { return Hasher("bowhead/sim").Add(static_cast<int64_t>(Next())).Finish(); }

 private:
  int64_t Below(int64_t bound) { return static_cast<int64_t>(Next() % bound); }

  std::mt19937_64 engine_;
};

}  // namespace bowhead::sim
