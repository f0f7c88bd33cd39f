// A table of a TOML file. Keys are matched whatever their letter case, with - as good as _, and
// every value is read from its text, so 256 and "256" are the same. Each failure is a UsageError
// that starts with the file and the line.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "config/files.h"

namespace bowhead {

class Settings {
 public:
  static Settings Read(const std::filesystem::path& path);

  // Refuses any other key, and suggests the one that was probably meant.
  void Allow(const std::vector<std::string_view>& keys) const;
  bool Has(std::string_view key) const { return Find(key) != nullptr; }
  // FILE:LINE of the key, or of this table if the key is absent.
  std::string Place(std::string_view key) const;

  // `parse` takes the text, and throws UsageError or InvalidInput.
  template <typename Parse>
  auto Require(std::string_view key, Parse parse) const {
    const std::string& text = Text(key);
    return At(Place(key) + ": " + std::string(key), [&] { return parse(text); });
  }
  template <typename Parse>
  std::optional<std::invoke_result_t<Parse, std::string>> Get(std::string_view key,
                                                              Parse parse) const {
    if (!Has(key)) return std::nullopt;
    return Require(key, parse);
  }
  // For a list such as [0, 3]. A single value is a list of one.
  template <typename Parse>
  auto List(std::string_view key, Parse parse) const {
    std::vector<std::invoke_result_t<Parse, std::string>> values;
    for (const std::string& text : Items(key)) {
      values.push_back(At(Place(key) + ": " + std::string(key), [&] { return parse(text); }));
    }
    return values;
  }
  // Sets `target` if the key is there.
  template <typename T, typename Parse>
  void Fill(std::string_view key, T& target, Parse parse) const {
    if (Has(key)) target = Require(key, parse);
  }
  // Forgets the key, so that a value from elsewhere stands.
  void Drop(std::string_view key);
  // The tables under [[key]], of which there must be one or more.
  const std::vector<Settings>& Tables(std::string_view key) const;

 private:
  friend struct SettingsBuilder;
  struct Entry {
    std::string key;
    size_t line = 0;
    std::optional<std::string> text;
    std::vector<std::string> items;
    std::vector<Settings> tables;
  };

  const Entry* Find(std::string_view key) const;
  const std::string& Text(std::string_view key) const;
  std::vector<std::string> Items(std::string_view key) const;

  std::string file_;
  // 0 for the top of the file.
  size_t line_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace bowhead
