// Each command is one file that registers itself here. This class keeps CLI11's header, which costs
// seconds in every file that includes it, in command.cc.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"

namespace CLI {
class App;
}

namespace bowhead {

struct Parameters;

// A number of bytes, given with a unit as in 64MiB.
struct Size {
  uint64_t bytes = 0;
};

class Command {
 public:
  explicit Command(CLI::App& app) : app_(&app) {}

  Command Subcommand(const std::string& name, const std::string& summary);
  // Shown at the end of --help.
  Command& Example(const std::string& text);

  // A name without dashes is a positional argument. T is int, int64_t, uint64_t, double,
  // std::string, Duration or Size, an optional of one, or a vector of int or std::string. The value
  // that `target` has now is the default, and is shown in --help.
  template <typename T>
  Command& Option(const std::string& name, T& target, const std::string& help);
  template <typename T>
  Command& Required(const std::string& name, T& target, const std::string& help);
  Command& Flag(const std::string& name, bool& target, const std::string& help);
  // --validators, --rule and the other options of every command that makes a committee.
  Command& CommitteeOptions(int& validators, Parameters& parameters);
  // The options that were on the command line, by their names without the leading dashes.
  std::map<std::string, std::string> GivenValues() const;
  // Whether the option was on the command line.
  bool Given(const std::string& name) const;

  // Runs when this command is chosen. It fails by throwing Error or UsageError, and must own, by
  // a shared_ptr, the targets of the options.
  void Action(std::function<void()> action);

 private:
  CLI::App* app_;
};

// Define one at namespace scope. --help lists the commands by `rank`.
struct Registration {
  Registration(int rank, const char* name, const char* summary, void (*define)(Command)) noexcept;
};

// Runs the command that the arguments name, and returns the exit status.
int RunCommand(int argc, char** argv);

}  // namespace bowhead
