// Containers keyed by validator.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "base/limits.h"
#include "base/types.h"

namespace bowhead {

// A set of validators. Every threshold is compared with its Weight(), which is thus the one place
// that says how much a validator counts.
class AuthorSet {
 public:
  class Iterator;

  AuthorSet() = default;
  AuthorSet(std::initializer_list<ValidatorId> ids) {
    for (const ValidatorId id : ids) Insert(id);
  }
  static AuthorSet FirstN(int count) {
    AuthorSet all;
    for (int i = 0; i < count; ++i) all.Insert(ValidatorId(i));
    return all;
  }

  void Insert(ValidatorId id) { words_[id.value / 64] |= Bit(id); }
  void Erase(ValidatorId id) { words_[id.value / 64] &= ~Bit(id); }
  bool Contains(ValidatorId id) const { return (words_[id.value / 64] & Bit(id)) != 0; }
  bool empty() const { return (words_[0] | words_[1]) == 0; }
  int Weight() const { return std::popcount(words_[0]) + std::popcount(words_[1]); }

  bool operator==(const AuthorSet&) const = default;
  AuthorSet operator|(const AuthorSet& other) const {
    return {words_[0] | other.words_[0], words_[1] | other.words_[1]};
  }
  AuthorSet operator&(const AuthorSet& other) const {
    return {words_[0] & other.words_[0], words_[1] & other.words_[1]};
  }
  AuthorSet operator-(const AuthorSet& other) const {
    return {words_[0] & ~other.words_[0], words_[1] & ~other.words_[1]};
  }

  // Iterates in rising order over a copy, so the set may change meanwhile.
  Iterator begin() const;
  Iterator end() const;

 private:
  static_assert(limits::kValidatorsMax <= 128);

  AuthorSet(uint64_t low, uint64_t high) : words_{low, high} {}
  static uint64_t Bit(ValidatorId id) { return uint64_t{1} << (id.value % 64); }

  std::array<uint64_t, 2> words_{};
};

class AuthorSet::Iterator {
 public:
  explicit Iterator(AuthorSet rest) : rest_(rest) {}

  ValidatorId operator*() const {
    const auto [low, high] = rest_.words_;
    return ValidatorId(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high));
  }
  Iterator& operator++() {
    rest_.Erase(**this);
    return *this;
  }
  bool operator==(const Iterator&) const = default;

 private:
  AuthorSet rest_;
};

inline AuthorSet::Iterator AuthorSet::begin() const { return Iterator(*this); }
inline AuthorSet::Iterator AuthorSet::end() const { return Iterator({}); }

// One value for each validator of a committee.
template <typename T>
class PerValidator {
 public:
  PerValidator() = default;
  explicit PerValidator(int count, const T& value = T()) : values_(count, value) {}

  T& operator[](ValidatorId id) { return values_[id.value]; }
  const T& operator[](ValidatorId id) const { return values_[id.value]; }
  int size() const { return static_cast<int>(values_.size()); }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  std::vector<T> values_;
};

}  // namespace bowhead
