#include "cli/deploy.h"

#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "cli/command.h"
#include "cli/genesis.h"
#include "cli/load.h"
#include "cli/output.h"
#include "cli/shell.h"
#include "config/client_credentials.h"
#include "config/committee_file.h"
#include "config/key_file.h"
#include "config/node_file.h"
#include "config/units.h"
#include "storage/open.h"
#include "storage/watermark.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string committee;
  std::string directory;
  std::string binary = "/usr/bin/bowhead";
  std::optional<std::string> keys;
  std::string image = "bowhead:" BOWHEAD_VERSION;
  std::string retain = FormatSize(NodeConfig().retain_bytes);
  int base_port = kBasePortDefault;
  std::string name_space = "bowhead";
};

void Write(const Options& options, const Deployment& deployment) {
  const fs::path directory = options.directory;
  for (const DeployedFile& file : deployment.files) RequireAbsent(directory / file.name);
  for (const DeployedFile& file : deployment.files) {
    WriteNewFile(directory / file.name, file.text, file.access);
  }
  Print(fmt::format("Wrote {}. In that directory:\n\n{}", ShellQuote(options.directory),
                    deployment.advice));
}

std::map<ValidatorId, fs::path> FindHomes(const Chain& chain, const fs::path& parent) {
  if (!fs::is_directory(parent)) throw UsageError("--keys: {} is not a directory", parent.string());
  std::map<ValidatorId, fs::path> homes;
  for (const fs::path& home : fs::directory_iterator(parent)) {
    std::error_code not_ours;
    if (!fs::exists(home / kSigningKeyFile, not_ours)) continue;
    const PublicKey key = SigningKey(ReadSigningKey(home / kSigningKeyFile)).public_key();
    for (const ValidatorId id : chain.everyone()) {
      if (chain.member(id).public_key != key) continue;
      const auto [first, is_new] = homes.emplace(id, fs::canonical(home));
      if (!is_new) {
        throw UsageError("{} and {} hold the same key: move the stale copy elsewhere",
                         first->second.string(), home.string());
      }
    }
  }
  return homes;
}

std::string ContainerNodeFile(std::string_view any_host, uint64_t retain_bytes) {
  return fmt::format(R"(committee = "committee.toml"
signing_key = "../keys/{signing_key}"
tls_key = "../keys/{tls_key}"
client_tls = "../tls"
data = "../state/data"
signed_round = "../state/signed-round"
peer_listen = "{host}:{peer}"
client_listen = "{host}:{client}"
http_listen = "{host}:{http}"
retain = "{retain}"
)",
                     fmt::arg("signing_key", kSigningKeyFile), fmt::arg("tls_key", kTlsKeyFile),
                     fmt::arg("host", any_host), fmt::arg("peer", Containers::kPeerPort),
                     fmt::arg("client", Containers::kClientPort),
                     fmt::arg("http", Containers::kHttpPort),
                     fmt::arg("retain", FormatSize(retain_bytes)));
}

// A client port in a container is not on loopback, so it needs TLS. Clients may dial a service by
// its name with any of the `domains` after it.
void WriteContainers(const Options& options, std::string_view any_host,
                     const std::vector<std::string>& domains,
                     const std::function<Deployment(const Chain&, const Containers&)>& deploy) {
  if (options.image.empty()) throw UsageError("--image is empty");
  const Chain chain = LoadChain(options.committee);
  Committee moved = chain.committee();
  std::vector<std::string> hosts{"localhost", "127.0.0.1"};
  for (const std::string& domain : domains) hosts.push_back("bowhead" + domain);
  for (const ValidatorId id : chain.everyone()) {
    const std::string service = Containers::ServiceName(id);
    moved.members[id.value].address = fmt::format("{}:{}", service, Containers::kPeerPort);
    for (const std::string& domain : domains) hosts.push_back(service + domain);
  }
  const TlsIdentity authority = MakeAuthority(kAuthorityLifetime);
  const TlsIdentity server = IssueServer(authority, hosts, kCertificateLifetime);
  const TlsIdentity client = IssueClient(authority, "operator", kCertificateLifetime);
  const uint64_t retain_bytes = At("--retain", [&] { return ParseBudget(options.retain); });
  Deployment deployment = deploy(
      chain, {.image = options.image,
              .retain_bytes = retain_bytes,
              .homes = FindHomes(
                  chain, options.keys.value_or(fs::absolute(options.committee).parent_path())),
              .committee_file = FormatCommittee(moved),
              .node_file = ContainerNodeFile(any_host, retain_bytes),
              .server = {authority.certificate, server.certificate, server.private_key}});
  for (const char* name : {"authority", "client"}) {
    RequireAbsent(fs::path(options.directory) / name);
  }
  Write(options, deployment);
  SaveAuthority(fs::path(options.directory) / "authority", authority);
  SaveTlsCredentials(fs::path(options.directory) / "client",
                     {authority.certificate, client.certificate, client.private_key});
}

std::shared_ptr<Options> CommonOptions(Command& command) {
  auto options = std::make_shared<Options>();
  command.Required("--committee", options->committee, "The committee file")
      .Required("--dir", options->directory, "Where to write");
  return options;
}

std::shared_ptr<Options> ContainerOptions(Command& command) {
  auto options = CommonOptions(command);
  command
      .Option("--keys", options->keys,
              "Holds the validators' directories (default: the committee file's)")
      .Option("--image", options->image, "The image built from deploy/Dockerfile")
      .Option("--retain", options->retain, "Each validator's disk budget");
  return options;
}

void DefineSystemd(Command command) {
  const auto options = CommonOptions(command);
  command.Option("--binary", options->binary, "Where bowhead is installed on the hosts")
      .Example("bowhead deploy systemd --committee committee.toml --dir units")
      .Action([options] {
        Write(*options, DeploySystemd(LoadChain(options->committee), options->binary));
      });
}

void DefineCompose(Command command) {
  const auto options = ContainerOptions(command);
  command.Option("--base-port", options->base_port, "Validator I's client port is this + 10 I + 1")
      .Example("bowhead deploy compose --committee net/committee.toml --dir stack")
      .Action([options] {
        // Prometheus and Grafana read their files as users of their own. Keys are 0600 regardless.
        umask(S_IWGRP | S_IWOTH);
        WriteContainers(*options, "0.0.0.0", {""}, [&](const Chain& chain, const Containers& all) {
          return DeployCompose(chain, all, options->base_port);
        });
      });
}

void DefineKubernetes(Command command) {
  const auto options = ContainerOptions(command);
  command.Option("--namespace", options->name_space, "One that no other committee uses")
      .Example("bowhead deploy kubernetes --committee cluster/committee.toml --dir manifests")
      .Action([options] {
        const std::string& name = options->name_space;
        if (name.empty() || name.size() > 63 || name.front() == '-' || name.back() == '-' ||
            name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
          throw UsageError("--namespace must be up to 63 of a-z and 0-9, with - inside");
        }
        WriteContainers(*options, "[::]",
                        {"", "." + name, "." + name + ".svc", "." + name + ".svc.cluster.local"},
                        [&](const Chain& chain, const Containers& all) {
                          return DeployKubernetes(chain, all, name);
                        });
      });
}

void Define(Command command) {
  DefineSystemd(command.Subcommand("systemd", "A hardened unit for each validator's host"));
  DefineCompose(
      command.Subcommand("compose", "All validators, Prometheus and Grafana on one host"));
  DefineKubernetes(command.Subcommand("kubernetes", "All validators in one cluster"));
  command.Example("bowhead deploy systemd --committee committee.toml --dir units");
}

const Registration kRegistration(25, "deploy", "Write what runs a committee", Define);

}  // namespace

std::string Containers::ServiceName(ValidatorId id) { return fmt::format("bowhead-{}", id.value); }

bool Containers::HasStore() const {
  return std::ranges::any_of(
      homes, [](const auto& home) { return IsStarted(home.second / kDataDirectory); });
}

void Containers::RequireUnusedKeys(std::string_view why) const {
  for (const auto& [id, home] : homes) {
    if (IsStarted(home / kDataDirectory) || Watermark::Read(home / kSignedRoundFile) > 0) {
      throw UsageError(
          "the key in {} has run before, and {}, so it would sign its rounds again and fork the "
          "chain: make a new committee with `bowhead genesis`",
          home.string(), why);
    }
  }
}

}  // namespace bowhead
