#include "cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace bowhead {

using Value = nlohmann::ordered_json;

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::strerror(errno));
  }
}

void PrintLine(std::string_view line) { Print(std::string(line) + '\n'); }

std::string QuoteBytes(std::string_view bytes) { return fmt::format("{:?}", bytes); }

Json::Json() : value_(std::make_unique<Value>(Value::value_t::object)) {}
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;

Json::Json(std::nullopt_t) : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : value_(std::make_unique<Value>(value)) {}
Json::Json(int64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(uint64_t value) : value_(std::make_unique<Value>(value)) {}
Json::Json(double value) : value_(std::make_unique<Value>(value)) {}
Json::Json(std::string_view text) : value_(std::make_unique<Value>(text)) {}

Json Json::List() {
  Json list;
  *list.value_ = Value::array();
  return list;
}

Json& Json::Set(std::string_view key, const Json& value) {
  (*value_)[std::string(key)] = *value.value_;
  return *this;
}

Json& Json::Append(const Json& value) {
  value_->push_back(*value.value_);
  return *this;
}

std::string Json::Dump() const {
  return value_->dump(-1, ' ', /*ensure_ascii=*/false, Value::error_handler_t::replace);
}

bool Table::IsNumeric(size_t column) const {
  return std::ranges::all_of(rows_, [&](const auto& row) {
    return column >= row.size() ||
           row[column].find_first_not_of("0123456789.-") == std::string::npos;
  });
}

std::string Table::ToString() const {
  std::vector<std::vector<std::string>> lines = rows_;
  if (!headings_.empty()) lines.insert(lines.begin(), headings_);
  std::vector<size_t> widths;
  for (const auto& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      line += IsNumeric(i) ? fmt::format("{:>{}}  ", cells[i], widths[i])
                           : fmt::format("{:<{}}  ", cells[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace bowhead
