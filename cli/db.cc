#include <memory>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/output.h"
#include "storage/damage.h"
#include "storage/open.h"
#include "storage/verify.h"

namespace bowhead {
namespace {

struct Options {
  std::string config;
  bool json = false;
};

Verified Verify(const NodeConfig& config) {
  const Chain chain(config.committee);
  const auto engine = OpenStoreToRead(config.data_directory, chain, config.self);
  return engine ? VerifyStore(*engine, chain) : Verified{.digest = chain.id()};
}

Json ToJson(const Verified& store) {
  Json json;
  json.Set("sound", true)
      .Set("first_commit_index", store.extent.first_commit)
      .Set("commit_index", store.last_commit)
      .Set("commit_digest", ToHex(ViewOf(store.digest)))
      .Set("horizon", store.extent.horizon)
      .Set("blocks", store.blocks)
      .Set("transactions", store.transactions)
      .Set("checkpoints", store.checkpoints)
      .Set("suspect", store.suspect);
  return json;
}

std::string Describe(const Verified& store) {
  const CommitIndex first = store.extent.first_commit;
  Table table;
  table.Add({"commits", store.last_commit < first
                            ? "none"
                            : fmt::format("{} to {}", first.value, store.last_commit.value)});
  table.Add({"last digest", ToHex(ViewOf(store.digest))});
  table.Add({"blocks", fmt::format("{} above round {}", store.blocks, store.extent.horizon.value)});
  table.Add({"transactions", std::to_string(store.transactions)});
  table.Add({"checkpoints", std::to_string(store.checkpoints)});
  return table.ToString() +
         (store.suspect ? "The store is sound, but may lack blocks that its key has signed, so the "
                          "next start waits for every peer.\n"
                        : "The store is sound.\n");
}

void Run(const Options& options) {
  try {
    const Verified store = Verify(LoadNode(options.config));
    Print(options.json ? ToJson(store).Dump() + '\n' : Describe(store));
  } catch (const StoreDamage& damage) {
    if (options.json) PrintLine(Json().Set("sound", false).Set("damage", damage.cause()).Dump());
    throw;
  }
}

void Define(Command command) {
  const char* const example = "bowhead db verify --config net/node-0/node.toml";
  const auto options = std::make_shared<Options>();
  command.Example(example)
      .Subcommand("verify", "Check signatures, references and the commit chain; change nothing")
      .Required("--config", options->config, "The node.toml of a stopped validator")
      .Flag("--json", options->json, "Print one JSON object")
      .Example(example)
      .Action([options] { Run(*options); });
}

const Registration kRegistration(120, "db", "Check a stopped validator's store", Define);

}  // namespace
}  // namespace bowhead
