#include "node/runtime/run.h"

#include <memory>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/log.h"
#include "config/files.h"
#include "config/units.h"

namespace bowhead {
namespace {

struct Options {
  std::string config;
  std::optional<std::string> retain;
  bool restored = false;
  std::vector<int> without;
  std::string log_format = "text";
  std::string log_level = "info";
};

void Run(const Options& options) {
  StartLog(options.log_format, options.log_level);
  NodeConfig config = LoadNode(options.config);
  if (options.retain)
    config.retain_bytes = At("--retain", [&] { return ParseBudget(*options.retain); });
  config.restored = options.restored;
  const int size = static_cast<int>(config.committee.members.size());
  for (const int peer : options.without) {
    if (peer < 0 || peer >= size || peer == config.self.value) {
      throw UsageError("--without: {} is not a peer: this is validator {} of 0 to {}", peer,
                       config.self.value, size - 1);
    }
    config.without.Insert(ValidatorId(peer));
  }
  RunNode(config);
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Required("--config", options->config, "The validator's node.toml")
      .Option("--retain", options->retain, "Disk budget such as 64GiB, in place of the file's")
      .Flag("--restored", options->restored,
            "The store is from a backup: hear from every peer before signing")
      .Option("--without", options->without,
              "Numbers of the peers not to wait for after a loss of data")
      .Option("--log-format", options->log_format, "text or json")
      .Option("--log-level", options->log_level, "debug, info, warning, error or off")
      .Example("bowhead run --config net/node-0/node.toml")
      .Action([options] { Run(*options); });
}

const Registration kRegistration(30, "run", "Run one validator until SIGTERM", Define);

}  // namespace
}  // namespace bowhead
