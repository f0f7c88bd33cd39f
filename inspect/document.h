// Reading JSON so that every fault is reported with its place. Only inspect/ includes this.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/error.h"

namespace bowhead {

using Document = nlohmann::json;

// Throws InvalidInput with the line and the column.
inline Document ParseDocument(std::string_view json) {
  try {
    return Document::parse(json);
  } catch (const Document::exception& error) {
    const std::string_view what = error.what();
    throw InvalidInput("it is not JSON in UTF-8:{:.300}", what.substr(what.find(']') + 1));
  }
}

// A value in the document that can say where it stands. Its parent must outlive it.
class Field {
 public:
  explicit Field(const Document& root) : value_(&root) {}

  bool Has(const char* key) const {
    Expect(value_->is_object(), "an object");
    return value_->contains(key) && !(*value_)[key].is_null();
  }
  Field operator[](const char* key) const {
    if (!Has(key)) Fail(fmt::format("\"{}\" is missing", key));
    return {(*value_)[key], this, key, 0};
  }
  size_t size() const {
    Expect(value_->is_array(), "a list");
    return value_->size();
  }
  Field At(size_t index) const { return {(*value_)[index], this, nullptr, index}; }

  const std::string& Text() const {
    Expect(value_->is_string(), "a string");
    return value_->get_ref<const std::string&>();
  }
  bool Flag() const {
    Expect(value_->is_boolean(), "true or false");
    return value_->get<bool>();
  }
  template <typename Integer>
  Integer UpTo(Integer most) const {
    // JSON has one kind of number, so 4.0 is 4. Every limit is exact as a double.
    const double number = value_->is_number() ? value_->get<double>() : -1;
    if (number < 0 || number > static_cast<double>(most) || number != std::floor(number)) {
      Expect(false, fmt::format("a whole number from 0 to {}", most));
    }
    return static_cast<Integer>(number);
  }

  [[noreturn]] void Fail(std::string_view cause) const {
    throw InvalidInput("{}: {}", parent_ == nullptr ? "the top level" : Place(), cause);
  }

 private:
  Field(const Document& value, const Field* parent, const char* key, size_t index)
      : value_(&value), parent_(parent), key_(key), index_(index) {}

  std::string Place() const {
    if (key_ == nullptr) return fmt::format("{}[{}]", parent_->Place(), index_);
    return parent_->parent_ == nullptr ? key_ : fmt::format("{}.{}", parent_->Place(), key_);
  }
  void Expect(bool holds, std::string_view what) const {
    if (holds) return;
    const char* nested = value_->is_array() ? "a list" : "an object";
    Fail(fmt::format("expected {}, not {:.80}", what,
                     value_->is_structured() ? nested : value_->dump()));
  }

  const Document* value_;
  const Field* parent_ = nullptr;
  const char* key_ = nullptr;
  size_t index_ = 0;
};

}  // namespace bowhead
