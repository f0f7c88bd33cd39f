// What commands print on standard output: lines, JSON objects and tables.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/types.h"

namespace bowhead {

// Both flush, and throw Error if the text cannot be written.
void Print(std::string_view text);
void PrintLine(std::string_view line);

// Any bytes as quoted text that is safe to show on a terminal.
std::string QuoteBytes(std::string_view bytes);

// A JSON value, by default an empty object. Keys keep the order in which they were set.
//   PrintLine(Json().Set("round", round).Set("digest", ToHex(digest)).Dump());
class Json {
 public:
  Json();
  Json(Json&&) noexcept;
  Json& operator=(Json&&) noexcept;
  ~Json();

  Json(std::nullopt_t);
  Json(bool value);
  Json(int64_t value);
  Json(uint64_t value);
  Json(double value);
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  template <std::integral T>
  Json(T value) : Json(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value}) {}
  template <typename Tag, typename Rep>
  Json(Ordinal<Tag, Rep> ordinal) : Json(ordinal.value) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json(std::nullopt)) {}
  template <typename T>
  Json(const std::vector<T>& values) : Json(List()) {
    for (const T& value : values) Append(value);
  }

  static Json List();

  Json& Set(std::string_view key, const Json& value);
  Json& Append(const Json& value);

  // On one line. Text that is not UTF-8 gets replacement characters.
  std::string Dump() const;

 private:
  std::unique_ptr<nlohmann::ordered_json> value_;
};

// Aligned columns. One that holds only numbers, or "-" for none, is set to the right.
class Table {
 public:
  Table() = default;
  explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

  void Add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  // Every line ends with a newline.
  std::string ToString() const;

 private:
  bool IsNumeric(size_t column) const;

  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace bowhead
