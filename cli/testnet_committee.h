// A committee on this machine, one `bowhead run` process for each validator.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bowhead/v1/ledger.pb.h"
#include "cli/testnet_directory.h"
#include "cli/testnet_process.h"
#include "client/client.h"

namespace bowhead {

// Nothing for a validator that does not answer.
using Statuses = std::vector<std::optional<v1::Status>>;

class Testnet {
 public:
  struct Validator {
    Validator(const TestnetDirectory::Node& node, std::vector<std::string> run)
        : http_address(node.http_address),
          log(node.config.parent_path() / "node.log"),
          command(std::move(run)),
          client(node.client_address),
          process(command, log) {}

    std::string http_address;
    std::filesystem::path log;
    std::vector<std::string> command;
    Client client;
    ChildProcess process;
  };

  // Starts the processes. Throws UsageError or Error.
  explicit Testnet(const TestnetOptions& options);
  ~Testnet();

  TestnetDirectory& directory() { return directory_; }
  std::deque<Validator>& validators() { return validators_; }
  std::vector<Client> Clients() const;

  // Returns false if a stop came first. Throws Error if a validator ends, or takes too long.
  bool WaitUntilReady(StopSignals& signals);
  // Throws Error, with the end of its log, if a validator's process has ended.
  void CheckAlive();
  // Asks all at once, and waits only briefly.
  Statuses Poll() const;

 private:
  TestnetDirectory directory_;
  std::deque<Validator> validators_;
};

}  // namespace bowhead
