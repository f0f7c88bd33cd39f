#include <fmt/format.h>

#include <memory>

#include "bowhead/v1/ledger.pb.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "node/runtime/status_json.h"

namespace bowhead {
namespace {

template <typename Validators>
std::string List(const Validators& validators) {
  return validators.empty() ? "none" : fmt::to_string(fmt::join(validators, ", "));
}

std::string Mebibytes(uint64_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / limits::kMiB);
}

Table Summary(const v1::Status& status) {
  Table table;
  table.Add({"validator", fmt::format("{} of {} chain {}", status.validator(), status.rule(),
                                      ToHex(status.chain_id()).substr(0, 16))});
  table.Add({"state", status.phase() + (status.ready() ? ", ready" : ", not ready")});
  if (!status.waiting_for().empty()) table.Add({"waiting for", List(status.waiting_for())});
  table.Add({"round", fmt::format("{} (committee {}, floor {}, horizon {})", status.round(),
                                  status.committee_round(), status.floor(), status.horizon())});
  table.Add({"commit", fmt::format("{} (digest {}, held from {})", status.commit_index(),
                                   ToHex(status.commit_digest()).substr(0, 16),
                                   status.first_commit_index())});
  table.Add({"leaders", fmt::format("{} a round", status.leaders())});
  table.Add({"out of rotation", List(status.out_of_rotation())});
  if (!status.schedule_reason().empty()) table.Add({"last change", status.schedule_reason()});
  table.Add({"equivocators", List(status.equivocators())});
  table.Add({"since start", fmt::format("{} transactions committed, {} skips sent",
                                        status.transactions(), status.skips_sent())});
  table.Add({"mempool", Mebibytes(status.mempool_bytes())});
  table.Add({"store", Mebibytes(status.store_bytes())});
  return table;
}

std::string Describe(const v1::Status& status) {
  Table peers({"peer", "link", "round", "commit"});
  for (const auto& peer : status.peers()) {
    peers.Add({fmt::to_string(peer.validator()), peer.connected() ? "up" : "down",
               fmt::to_string(peer.round()), fmt::to_string(peer.commit_index())});
  }
  Table consumers({"consumer", "acknowledged"});
  for (const auto& consumer : status.consumers()) {
    consumers.Add({QuoteBytes(consumer.name()), fmt::to_string(consumer.acknowledged())});
  }
  std::string text = Summary(status).ToString();
  if (!status.peers().empty()) text += '\n' + peers.ToString();
  if (!status.consumers().empty()) text += '\n' + consumers.ToString();
  return text;
}

struct Options {
  NodeOptions node;
  bool json = false;
};

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  options->node.Define(command);
  command.Flag("--json", options->json, "Print one JSON object")
      .Example("bowhead status --node 127.0.0.1:7601")
      .Action([options] {
        const v1::Status status = options->node.Connect().GetStatus();
        Print(options->json ? StatusJson(status) + '\n' : Describe(status));
      });
}

const Registration kRegistration(52, "status", "Show the state of a validator", Define);

}  // namespace
}  // namespace bowhead
