#include "cli/testnet_directory.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <random>

#include "base/error.h"
#include "cli/genesis.h"
#include "cli/load.h"
#include "config/address.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

// The kernel gives the ports from here on to outgoing connections.
constexpr int kEphemeralPortFirst = 32768;
constexpr int kSearchStep = 100;

bool IsTaken(int port) {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) throw Error("cannot open a socket: {}", std::strerror(errno));
  const int on = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const bool taken =
      bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == EADDRINUSE;
  close(probe);
  return taken;
}

int FreeBasePort(const TestnetOptions& options) {
  const int span = kPortsPerValidator * std::clamp(options.validators, 1, limits::kValidatorsMax);
  int base = kBasePortDefault;
  if (options.any_ports) base += kSearchStep * (1 + std::random_device()() % 30);
  for (; base + span < kEphemeralPortFirst; base += kSearchStep) {
    int port = base;
    while (port < base + span && !IsTaken(port)) ++port;
    if (port == base + span) return base;
  }
  throw Error("found no {} free ports in a row; choose some with --base-port", span);
}

fs::path MakeTemporaryDirectory() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "bowhead-XXXXXX";
  if (error || mkdtemp(path.data()) == nullptr) {
    throw Error("cannot make a temporary directory ({}); set TMPDIR, or give --dir",
                error ? error.message() : std::strerror(errno));
  }
  return fs::absolute(path);
}

}  // namespace

void TestnetOptions::Define(Command& command) {
  command
      .Option("--dir", directory,
              "Keep the committee here, or resume the one here (default: a temporary directory)")
      .Option("--base-port", base_port, "Validator I uses this + 10*I and the next two ports")
      .Option("--retain", retain, "How much history each validator keeps")
      .CommitteeOptions(validators, parameters);
}

TestnetDirectory::TestnetDirectory(const TestnetOptions& options) {
  if (options.directory == "") throw UsageError("--dir is empty; name a directory");
  if (!options.directory) remover_.path = MakeTemporaryDirectory();
  path_ = options.directory ? fs::absolute(*options.directory) : remover_.path;
  resumed_ = fs::exists(CommitteePath(path_));
  const auto check_free = [&](int port) {
    if (!IsTaken(port)) return;
    throw Error("port {} is taken; {}", port,
                resumed_ ? "stop what listens there, which may be a validator of this committee"
                         : "choose another --base-port, or leave it out");
  };

  int validators = options.validators;
  if (resumed_) {
    validators = LoadChain(CommitteePath(path_)).size();
    fmt::print(stderr, "resuming {}: its own committee settings and ports apply\n", path_.string());
  } else {
    const int base = options.base_port ? *options.base_port : FreeBasePort(options);
    // Before anything is written, since a directory would be resumed on the same ports.
    for (int id = 0; id < std::min(validators, limits::kValidatorsMax); ++id) {
      for (const int64_t offset : {0, 1, 2}) {
        const int64_t port = base + offset + id * kPortsPerValidator;
        if (port > 0 && port <= kPortMax) check_free(port);
      }
    }
    WriteLocalCommittee(path_, validators, options.parameters, base);
  }
  for (int id = 0; id < validators; ++id) {
    const NodeConfig config = LoadNode(NodeConfigPath(path_, id));
    for (const std::string& address :
         {config.peer_listen, config.client_listen, config.http_listen}) {
      check_free(ParseAddress(address).port);
    }
    nodes_.push_back({NodeConfigPath(path_, id), config.client_listen, config.http_listen});
  }
}

TestnetDirectory::Remover::~Remover() {
  std::error_code ignored;
  if (!path.empty()) fs::remove_all(path, ignored);
}

}  // namespace bowhead
