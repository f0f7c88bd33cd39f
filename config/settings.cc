#include "config/settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "config/text.h"

namespace bowhead {
namespace {

std::optional<std::string> TextOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return std::string(Trim(text->get()));
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  return std::nullopt;
}

// Empty unless it is a list of plain values.
std::vector<std::string> ItemsOf(const toml::node& node) {
  std::vector<std::string> items;
  if (!node.is_array()) return items;
  for (const toml::node& item : *node.as_array()) {
    const std::optional<std::string> text = TextOf(item);
    if (!text) return {};
    items.push_back(*text);
  }
  return items;
}

}  // namespace

struct SettingsBuilder {
  static Settings Build(const toml::table& table, const std::string& file, size_t line) {
    Settings settings;
    settings.file_ = file;
    settings.line_ = line;
    for (const auto& [key, node] : table) {
      Settings::Entry entry{ToLower(key.str()), key.source().begin.line, TextOf(node),
                            ItemsOf(node)};
      std::ranges::replace(entry.key, '-', '_');
      const auto add = [&](const toml::node& inner) {
        entry.tables.push_back(Build(*inner.as_table(), file, inner.source().begin.line));
      };
      if (node.is_table()) add(node);
      if (node.is_array_of_tables()) std::ranges::for_each(*node.as_array(), add);
      if (const auto* first = settings.Find(entry.key)) {
        throw UsageError("{}:{}: {:?} is also on line {}, in another spelling", file, entry.line,
                         entry.key, first->line);
      }
      settings.entries_.push_back(std::move(entry));
    }
    return settings;
  }
};

Settings Settings::Read(const std::filesystem::path& path) {
  try {
    return SettingsBuilder::Build(toml::parse(ReadTextFile(path)), path.string(), 0);
  } catch (const toml::parse_error& error) {
    throw UsageError(
        "{}:{}: {}. The file is TOML in UTF-8, with lines such as: timeout = \"250ms\"",
        path.string(), error.source().begin.line, error.description());
  }
}

void Settings::Allow(const std::vector<std::string_view>& keys) const {
  for (const Entry& entry : entries_) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    const auto nearest = NearestWord(entry.key, keys);
    throw UsageError("{}: unknown key {:?}{}", Place(entry.key), entry.key,
                     nearest ? fmt::format(": did you mean {}?", *nearest)
                             : fmt::format(": the keys {} are {}",
                                           line_ == 0 ? "of this file" : "below this [[heading]]",
                                           fmt::join(keys, ", ")));
  }
}

std::string Settings::Place(std::string_view key) const {
  const Entry* entry = Find(key);
  const size_t line = entry != nullptr ? entry->line : line_;
  return line == 0 ? file_ : fmt::format("{}:{}", file_, line);
}

const std::vector<Settings>& Settings::Tables(std::string_view key) const {
  const Entry* entry = Find(key);
  if (entry == nullptr || entry->tables.empty()) {
    throw UsageError("{}: there is no [[{}]] table", Place(key), key);
  }
  return entry->tables;
}

void Settings::Drop(std::string_view key) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
}

std::vector<std::string> Settings::Items(std::string_view key) const {
  const Entry* entry = Find(key);
  return entry != nullptr && !entry->items.empty() ? entry->items : std::vector{Text(key)};
}

const Settings::Entry* Settings::Find(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry == entries_.end() ? nullptr : &*entry;
}

const std::string& Settings::Text(std::string_view key) const {
  const Entry* entry = Find(key);
  if (entry == nullptr) throw UsageError("{}: {} is missing", Place(key), key);
  if (!entry->text) throw UsageError("{}: {} must be a number or text in quotes", Place(key), key);
  return *entry->text;
}

}  // namespace bowhead
