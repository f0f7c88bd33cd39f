#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "config/committee.h"

namespace bowhead {

struct TestnetOptions {
  void Define(Command& command);

  std::optional<std::string> directory;
  std::optional<int> base_port;
  int validators = 4;
  Parameters parameters;
  std::optional<std::string> retain;
  // Without a base port, the search for free ports starts at a random one and not at the default.
  bool any_ports = false;
};

// The files of a local committee: those that the directory holds, or else new ones. Without a
// directory in the options it makes a temporary one, and removes it when destroyed.
class TestnetDirectory {
 public:
  struct Node {
    std::filesystem::path config;
    std::string client_address;
    std::string http_address;
  };

  // Throws UsageError, or Error if a port is taken.
  explicit TestnetDirectory(const TestnetOptions& options);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  bool resumed() const { return resumed_; }
  // Leaves even a temporary directory in place.
  void Keep() { remover_.path.clear(); }

 private:
  struct Remover {
    Remover() = default;
    Remover(const Remover&) = delete;
    Remover& operator=(const Remover&) = delete;
    ~Remover();

    std::filesystem::path path;
  };

  std::filesystem::path path_;
  Remover remover_;
  bool resumed_ = false;
  std::vector<Node> nodes_;
};

}  // namespace bowhead
