#include "config/node_file.h"

#include <algorithm>
#include <vector>

#include "config/certificates.h"
#include "config/client_credentials.h"
#include "config/key_file.h"
#include "config/settings.h"
#include "config/units.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

// The advertised address may belong to a router in front of this host, so it is never bound.
Address PeerListenDefault(const Address& advertised) {
  if (advertised.IsLoopback()) return advertised;
  const bool is_ipv4 = IsIpAddress(advertised.host) && !advertised.IsIpv6();
  return {is_ipv4 ? "0.0.0.0" : "::", advertised.port};
}

Address LoopbackAfter(const Address& peer, int offset) {
  if (peer.port + offset > kPortMax) {
    throw UsageError("the client and HTTP ports follow the peer port {}: choose a lower one",
                     peer.port);
  }
  return {"127.0.0.1", peer.port + offset};
}

uint64_t ParseMempool(const std::string& text) {
  const uint64_t bytes = ParseBudget(text);
  if (bytes < limits::kRequestBytesMax) {
    throw UsageError("{} cannot hold the largest request, which is {}", text,
                     FormatSize(limits::kRequestBytesMax));
  }
  return bytes;
}

class NodeFile {
 public:
  explicit NodeFile(const fs::path& path)
      : directory_(path.parent_path()), file_(Settings::Read(path)) {
    if (file_.Has("member")) {
      throw UsageError("{} is a committee or member file: give the validator's {}", path.string(),
                       kNodeFile);
    }
    for (const std::string_view key : CommitteeKeysAnd({})) {
      if (!file_.Has(key)) continue;
      throw UsageError("{}: {} is a setting of the whole committee: it belongs in {}",
                       file_.Place(key), key, kCommitteeFile);
    }
    file_.Allow({"committee", "signing_key", "tls_key", "signed_round", "data", "peer_listen",
                 "client_listen", "http_listen", "client_tls", "retain", "mempool"});
  }

  NodeConfig Read(const CommitteeCheck& check) const {
    NodeConfig config;
    const fs::path committee = Path("committee", kCommitteeFile);
    if (!fs::exists(committee)) {
      throw UsageError("{}: {} does not exist: copy there the file that `bowhead genesis` made",
                       file_.Place("committee"), committee.string());
    }
    config.committee = ReadCommitteeFile(committee, check);
    ReadKeys(config);
    ReadListeners(config);
    config.data_directory = Path("data", kDataDirectory);
    config.retain_bytes = file_.Get("retain", ParseBudget).value_or(config.retain_bytes);
    config.mempool_bytes = file_.Get("mempool", ParseMempool).value_or(config.mempool_bytes);
    return config;
  }

 private:
  fs::path Path(std::string_view key, const fs::path& otherwise) const {
    const auto parse = [](const std::string& text) {
      // Taken as it stands, a Windows path would name a new, empty store.
      if (text.empty() ||
          text.find_first_of(std::string_view("\\\0\b\f\n\r\t", 7)) != std::string::npos) {
        throw UsageError("expected a path, with / between its parts");
      }
      if (text.starts_with('~')) throw UsageError("~ is not expanded here: write the path in full");
      return fs::path(text);
    };
    fs::path path = directory_ / file_.Get(key, parse).value_or(otherwise);
    return path.has_filename() ? path : path.parent_path();
  }

  void ReadKeys(NodeConfig& config) const {
    const fs::path signing_key = Path("signing_key", kSigningKeyFile);
    config.signing_seed =
        At(file_.Place("signing_key"), [&] { return ReadSigningKey(signing_key); });
    config.signed_round_file = file_.Has("signed_round")
                                   ? Path("signed_round", {})
                                   : signing_key.parent_path() / kSignedRoundFile;
    const std::vector<Member>& members = config.committee.members;
    const auto self = std::ranges::find(members, SigningKey(config.signing_seed).public_key(),
                                        &Member::public_key);
    if (self == members.end()) {
      throw UsageError("{}: wrong key or wrong committee: {} is not the key of any member in {}",
                       file_.Place("signing_key"), signing_key.string(),
                       Path("committee", kCommitteeFile).string());
    }
    config.self = ValidatorId(static_cast<int>(self - members.begin()));

    const fs::path tls_key = Path("tls_key", kTlsKeyFile);
    At(file_.Place("tls_key"), [&] {
      config.tls_private_key = ReadSecretFile(tls_key);
      if (!At(tls_key.string(),
              [&] { return IsKeyOf(self->certificate, config.tls_private_key); })) {
        throw UsageError("wrong key: {} is not the key of {}'s certificate in the committee",
                         tls_key.string(), self->name);
      }
    });
  }

  void ReadListeners(NodeConfig& config) const {
    const Address advertised = ParseAddress(config.committee.members[config.self.value].address);
    const Address peer =
        file_.Get("peer_listen", ParseAddress).value_or(PeerListenDefault(advertised));
    std::vector<Address> taken{peer};
    const auto listener = [&](std::string_view key, int offset) {
      Address address = file_.Has(key)
                            ? file_.Require(key, ParseAddress)
                            : At(file_.Place(key), [&] { return LoopbackAfter(peer, offset); });
      for (const Address& other : taken) {
        if (other.port == address.port &&
            (other.host == address.host || other.IsWildcard() || address.IsWildcard())) {
          throw UsageError("{}: {} needs a port of its own, but this node already listens on {}",
                           file_.Place(key), key, other.ToString());
        }
      }
      taken.push_back(address);
      return address;
    };
    const Address client = listener("client_listen", kClientPortOffset);
    config.peer_listen = peer.ToString();
    config.client_listen = client.ToString();
    config.http_listen = listener("http_listen", kHttpPortOffset).ToString();

    if (file_.Has("client_tls")) {
      const fs::path directory = Path("client_tls", {});
      config.client_tls =
          At(file_.Place("client_tls"), [&] { return LoadTlsCredentials(directory); });
    } else if (!client.IsLoopback()) {
      throw UsageError(
          "{}: clients on other hosts need TLS: set client_tls to a directory made by "
          "`bowhead credentials server`, or listen on 127.0.0.1",
          file_.Place("client_listen"));
    }
  }

  fs::path directory_;
  Settings file_;
};

}  // namespace

NodeConfig ReadNodeFile(const fs::path& path, const CommitteeCheck& check) {
  return NodeFile(path).Read(check);
}

std::string FormatNodeFile(const std::string& committee_path, const Address& advertised,
                           const std::optional<Address>& listen) {
  const Address peer = listen.value_or(PeerListenDefault(advertised));
  const NodeConfig defaults;
  return fmt::format(
      R"(# Paths are relative to this file.
committee = "{}"
signing_key = "{}"
tls_key = "{}"
data = "{}"

# Left out, this follows the validator's address in the committee file.
{}peer_listen = "{}"
# To serve other hosts, also set client_tls to a directory from `bowhead credentials server`.
client_listen = "{}"
# Metrics, health and the status page, with no authentication.
http_listen = "{}"

retain = "{}"
mempool = "{}"
)",
      committee_path, kSigningKeyFile, kTlsKeyFile, kDataDirectory, listen ? "" : "# ",
      peer.ToString(), LoopbackAfter(peer, kClientPortOffset).ToString(),
      LoopbackAfter(peer, kHttpPortOffset).ToString(), FormatSize(defaults.retain_bytes),
      FormatSize(defaults.mempool_bytes));
}

}  // namespace bowhead
