#include "cli/check.h"

#include <memory>

#include "base/bytes.h"
#include "cli/command.h"
#include "cli/load.h"

namespace bowhead {
namespace {

// Certificates are not in the chain id, so that one can be replaced.
std::string CertificatesDigest(const Chain& chain) {
  Hasher hasher("bowhead/certificates");
  for (const Member& member : chain.committee().members) hasher.Add(member.certificate);
  return ToHex(ViewOf(hasher.Finish()).substr(0, 16));
}

struct Options {
  std::optional<std::string> config;
  std::optional<std::string> committee;
  bool json = false;
};

void Check(const Options& options) {
  if (options.config.has_value() == options.committee.has_value()) {
    throw UsageError("give either --config node.toml or --committee committee.toml");
  }
  if (options.committee) {
    const Chain chain = LoadChain(*options.committee);
    return Print(options.json ? ChainJson(chain).Dump() + '\n' : DescribeChain(chain));
  }
  const NodeConfig config = LoadNode(*options.config);
  const Chain chain(config.committee);
  if (options.json) {
    return PrintLine(ChainJson(chain)
                         .Set("validator", config.self)
                         .Set("peer_listen", config.peer_listen)
                         .Set("client_listen", config.client_listen)
                         .Set("client_tls", config.client_tls.has_value())
                         .Set("http_listen", config.http_listen)
                         .Set("retain_bytes", config.retain_bytes)
                         .Set("mempool_bytes", config.mempool_bytes)
                         .Dump());
  }
  PrintLine(DescribeChain(chain));
  PrintLine(fmt::format("This is validator {}, {}. Peers: {}. Clients: {}{}. HTTP: {}.",
                        config.self.value, chain.member(config.self).name, config.peer_listen,
                        config.client_listen, config.client_tls ? ", with TLS" : "",
                        config.http_listen));
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Option("--config", options->config, "A node.toml, to check with all that it names")
      .Option("--committee", options->committee, "A committee file, to check alone")
      .Flag("--json", options->json, "Print JSON")
      .Example("bowhead check --config alice/node.toml")
      .Action([options] { Check(*options); });
}

const Registration kRegistration(23, "check", "Check a configuration, and print its chain id",
                                 Define);

}  // namespace

std::string DescribeChain(const Chain& chain) {
  Table members({"id", "name", "address", "public key"});
  for (const ValidatorId id : chain.everyone()) {
    const Member& member = chain.member(id);
    members.Add({std::to_string(id.value), member.name, member.address,
                 ToHex(ViewOf(member.public_key)).substr(0, 16)});
  }
  return fmt::format(
      "chain id      {}\ncertificates  {}\nrule          {}, n = {}, byzantine = {}, crash = "
      "{}\n\n{}",
      ShortChainId(chain), CertificatesDigest(chain), chain.parameters().faults.rule, chain.size(),
      chain.faults().f, chain.faults().c, members.ToString());
}

Json ChainJson(const Chain& chain) {
  Json members = Json::List();
  for (const Member& member : chain.committee().members) {
    members.Append(Json()
                       .Set("name", member.name)
                       .Set("address", member.address)
                       .Set("public_key", ToHex(ViewOf(member.public_key))));
  }
  Json json;
  json.Set("chain_id", ToHex(ViewOf(chain.id())))
      .Set("certificates", CertificatesDigest(chain))
      .Set("rule", chain.parameters().faults.rule)
      .Set("validators", chain.size())
      .Set("byzantine", chain.faults().f)
      .Set("crash", chain.faults().c)
      .Set("members", members);
  return json;
}

}  // namespace bowhead
