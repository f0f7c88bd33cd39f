// What the targets of `bowhead deploy` share. Each target turns a committee into files.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/files.h"
#include "config/node_config.h"
#include "consensus/chain.h"

namespace bowhead {

struct DeployedFile {
  std::filesystem::path name;
  std::string text;
  Access access = Access::kPublic;
};

struct Deployment {
  std::vector<DeployedFile> files;
  // What to do next, in the output directory.
  std::string advice;
};

// A committee whose validators run in containers, with the same settings and ports in each. They
// reach one another by service name, and find their files under /bowhead: config/, keys/, tls/ and
// state/.
struct Containers {
  static constexpr int kPeerPort = 7600;
  static constexpr int kClientPort = 7601;
  static constexpr int kHttpPort = 7602;

  static std::string ServiceName(ValidatorId id);

  // Whether some validator here has a started store in its directory.
  bool HasStore() const;
  // For a committee that starts without any store, where no peer can tell a key what it has signed.
  // Throws UsageError, with `why` there is none, if a key here shows signs of use.
  void RequireUnusedKeys(std::string_view why) const;

  std::string image;
  uint64_t retain_bytes = 0;
  // The directory of each validator whose keys are on this host.
  std::map<ValidatorId, std::filesystem::path> homes;
  std::string committee_file;
  std::string node_file;
  TlsCredentials server;
};

Deployment DeploySystemd(const Chain& chain, const std::string& binary);
Deployment DeployCompose(const Chain& chain, const Containers& containers, int base_port);
Deployment DeployKubernetes(const Chain& chain, const Containers& containers,
                            const std::string& name_space);

// The files of deploy/, compiled in.
extern const std::string_view kAlertRules;
extern const std::string_view kDashboard;

}  // namespace bowhead
