// The options of every command that calls a running validator.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "client/client.h"

namespace bowhead {

// --tls DIR
struct TlsOption {
  void Define(Command& command);
  // Throws UsageError.
  std::optional<TlsCredentials> Load() const;

  std::optional<std::string> directory;
};

// --node ADDR and --tls DIR
struct NodeOptions {
  void Define(Command& command);
  // Throws UsageError.
  Client Connect() const { return Client(address, tls.Load()); }

  std::string address;
  TlsOption tls;
};

}  // namespace bowhead
