#include "cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <type_traits>
#include <utility>

#include "cli/log.h"
#include "config/committee_file.h"
#include "config/files.h"
#include "config/text.h"
#include "config/units.h"

namespace bowhead {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

struct Entry {
  const char* name;
  const char* summary;
  void (*define)(Command);
};

std::multimap<int, Entry>& Registry() {
  static std::multimap<int, Entry> registry;
  return registry;
}

// How an option of type T is named, read and shown. Numbers are read here and not by CLI11, which
// takes 010 for eight.
template <typename T>
struct Value {
  static constexpr const char* kName = "NUMBER";
  static void Read(const std::string& text, T& target) { target = ParseNumber<T>(text); }
  static std::string Show(T value) { return value == 0 ? "" : fmt::format("{}", value); }
};
template <>
struct Value<std::string> {
  static constexpr const char* kName = "TEXT";
  static void Read(const std::string& text, std::string& target) { target = text; }
  static std::string Show(const std::string& value) { return value; }
};
template <>
struct Value<Duration> {
  static constexpr const char* kName = "DURATION";
  static void Read(const std::string& text, Duration& target) { target = ParseDuration(text); }
  static std::string Show(Duration value) { return FormatDuration(value); }
};
template <>
struct Value<Size> {
  static constexpr const char* kName = "SIZE";
  static void Read(const std::string& text, Size& target) { target.bytes = ParseSize(text); }
  static std::string Show(Size value) { return FormatSize(value.bytes); }
};
template <typename T>
struct Value<std::optional<T>> : Value<T> {
  static void Read(const std::string& text, std::optional<T>& target) {
    Value<T>::Read(text, target.emplace());
  }
  static std::string Show(const std::optional<T>& value) {
    return value ? Value<T>::Show(*value) : "";
  }
};
template <typename T>
struct Value<std::vector<T>> : Value<T> {
  static void Read(const std::string& text, std::vector<T>& target) {
    Value<T>::Read(text, target.emplace_back());
  }
  static std::string Show(const std::vector<T>& values) {
    return fmt::format("{}", fmt::join(values, " "));
  }
};

// `read` is given each value, and its complaints are put under the option's name.
CLI::Option* AddOption(CLI::App& app, const std::string& name, const std::string& help,
                       const std::function<void(const CLI::results_t&)>& read) {
  const CLI::callback_t callback = [name, read](const CLI::results_t& texts) {
    At(name, [&] { read(texts); });
    return true;
  };
  return app.add_option(name, callback, help);
}

template <typename T>
CLI::Option* AddValue(CLI::App& app, const std::string& name, T& target, const std::string& help) {
  CLI::Option* option = AddOption(app, name, help, [&target](const CLI::results_t& texts) {
    target = T();
    for (const std::string& text : texts) Value<T>::Read(text, target);
  });
  if constexpr (requires { target.emplace_back(); }) {
    constexpr int kAny = CLI::detail::expected_max_vector_size;
    option->take_all();
    if (name.starts_with('-')) {
      option->expected(1, kAny)->allow_extra_args();
    } else {
      // With allow_extra_args, CLI11 would split a transaction such as [1,2] in two.
      option->expected(kAny, kAny);
    }
    if (std::is_same_v<T, std::vector<int>>) option->delimiter(',');
  }
  return option->type_name(Value<T>::kName)->default_str(Value<T>::Show(target));
}

// The command that the arguments reached, and its name in full.
std::pair<const CLI::App*, std::string> Chosen(const CLI::App& app) {
  const CLI::App* chosen = &app;
  std::string name = app.get_name();
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands().front();
    name += " " + chosen->get_name();
  }
  return {chosen, name};
}

// A misspelt word also makes what it should have been go missing, so it is reported first.
std::string Explain(const CLI::App& command, const CLI::ParseError& error) {
  std::vector<std::string> unknown = command.remaining();
  std::erase(unknown, "--");
  if (unknown.empty()) return error.what();
  std::vector<std::string> names;
  for (const CLI::App* inner : command.get_subcommands({})) names.push_back(inner->get_name());
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  const std::vector<std::string_view> choices(names.begin(), names.end());
  const auto nearest = NearestWord(unknown.front(), choices);
  return fmt::format("unexpected argument {:?}{}", unknown.front(),
                     nearest ? fmt::format(": did you mean {}?", *nearest) : "");
}

void ParseAndRun(int argc, char** argv) {
  CLI::App app("A validator node for DAG consensus of the Mysticeti family.", "bowhead");
  app.set_version_flag("--version", "bowhead " BOWHEAD_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(34);
  Command root(app);
  for (const auto& [rank, entry] : Registry()) {
    entry.define(root.Subcommand(entry.name, entry.summary));
  }
  root.Example("bowhead testnet");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    if (argc <= 1) throw UsageError("choose a command\n\n{}", app.help());
    const auto [command, name] = Chosen(app);
    throw UsageError("{}\nSee `{} --help`.", Explain(*command, error), name);
  }
}

}  // namespace

Command Command::Subcommand(const std::string& name, const std::string& summary) {
  app_->require_subcommand(1);
  return Command(*app_->add_subcommand(name, summary)->footer("")->require_subcommand(0));
}

Command& Command::Example(const std::string& text) {
  const std::string before = app_->get_footer().empty() ? "Example:" : app_->get_footer();
  app_->footer(before + boost::replace_all_copy("\n" + text, "\n", "\n  "));
  return *this;
}

template <typename T>
Command& Command::Option(const std::string& name, T& target, const std::string& help) {
  AddValue(*app_, name, target, help);
  return *this;
}

template <typename T>
Command& Command::Required(const std::string& name, T& target, const std::string& help) {
  AddValue(*app_, name, target, help)->required()->default_str("");
  return *this;
}

#define BOWHEAD_OPTION_TYPE(...)                                                           \
  template Command& Command::Option(const std::string&, __VA_ARGS__&, const std::string&); \
  template Command& Command::Required(const std::string&, __VA_ARGS__&, const std::string&)
BOWHEAD_OPTION_TYPE(int);
BOWHEAD_OPTION_TYPE(int64_t);
BOWHEAD_OPTION_TYPE(uint64_t);
BOWHEAD_OPTION_TYPE(double);
BOWHEAD_OPTION_TYPE(std::string);
BOWHEAD_OPTION_TYPE(Duration);
BOWHEAD_OPTION_TYPE(Size);
BOWHEAD_OPTION_TYPE(std::optional<int>);
BOWHEAD_OPTION_TYPE(std::optional<int64_t>);
BOWHEAD_OPTION_TYPE(std::optional<uint64_t>);
BOWHEAD_OPTION_TYPE(std::optional<double>);
BOWHEAD_OPTION_TYPE(std::optional<std::string>);
BOWHEAD_OPTION_TYPE(std::optional<Duration>);
BOWHEAD_OPTION_TYPE(std::vector<int>);
BOWHEAD_OPTION_TYPE(std::vector<std::string>);
#undef BOWHEAD_OPTION_TYPE

Command& Command::Flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
  return *this;
}

Command& Command::CommitteeOptions(int& validators, Parameters& parameters) {
  const size_t others = app_->get_options().size();
  FaultRequest& faults = parameters.faults;
  Option("--validators", validators, "Size of the committee");
  Option("--rule", faults.rule, "Commit rule; `bowhead plan` lists them");
  Option("--byzantine", faults.byzantine, "Byzantine faults to tolerate (default: the most)");
  Option("--crash", faults.crash, "Further crash faults to tolerate (default: the most)");
  Option("--wave", faults.wave, "mahi-mahi: rounds in a wave, 4 or 5");
  Option("--link", faults.link, "orcaella: votes that commit indirectly");
  Option("--fast-misses", faults.fast_misses, "finwhale: votes that the fast path may miss");
  Option("--slack", faults.slack, "hydrozoan, optimal-hydrozoan: spare validators");
  AddOption(*app_, "--leaders", "Leaders in a round",
            [&](const CLI::results_t& texts) { parameters.leaders = ParseLeaders(texts[0]); })
      ->type_name("adaptive|COUNT")
      ->default_str("adaptive");
  Option("--leaders-max", parameters.leaders_max, "Cap on an adaptive count (default: all)");
  Option("--threshold", parameters.threshold_percent,
         "Percentage of direct commits that adds a leader");
  AddOption(*app_, "--pacemaker", "reactive or viewpace",
            [&](const CLI::results_t& texts) { parameters.pacemaker = ParsePacemaker(texts[0]); })
      ->type_name("NAME")
      ->default_str("reactive");
  Option("--timeout", parameters.timeout, "Wait for a leader");
  Option("--heartbeat", parameters.heartbeat, "Time between the rounds of an idle committee");
  Option("--depth", parameters.depth, "Rounds in which a late block can still be delivered");
  Option("--interval", parameters.interval, "Rounds between schedule updates (default: 64)");
  const std::vector<CLI::Option*> options = app_->get_options();
  for (size_t i = others; i < options.size(); ++i) options[i]->group("Committee");
  return *this;
}

std::map<std::string, std::string> Command::GivenValues() const {
  std::map<std::string, std::string> values;
  for (const CLI::Option* option : app_->parse_order()) {
    if (option->nonpositional()) values[option->get_single_name()] = option->results().back();
  }
  return values;
}

bool Command::Given(const std::string& name) const { return app_->count(name) > 0; }

void Command::Action(std::function<void()> action) { app_->callback(std::move(action)); }

Registration::Registration(int rank, const char* name, const char* summary,
                           void (*define)(Command)) noexcept {
  Registry().emplace(rank, Entry{name, summary, define});
}

int RunCommand(int argc, char** argv) {
  try {
    ParseAndRun(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    ReportFailure(error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kExitUsage : kExitFailure;
  }
}

}  // namespace bowhead
