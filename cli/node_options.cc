#include "cli/node_options.h"

#include "config/client_credentials.h"

namespace bowhead {

void TlsOption::Define(Command& command) {
  command.Option("--tls", directory, "Directory with the client's ca.crt, tls.crt and tls.key");
}

std::optional<TlsCredentials> TlsOption::Load() const {
  if (!directory) return std::nullopt;
  return LoadTlsCredentials(*directory);
}

void NodeOptions::Define(Command& command) {
  command.Required("--node", address, "A validator's client address, as HOST:PORT");
  tls.Define(command);
}

}  // namespace bowhead
