#include "node/runtime/status_json.h"

#include <nlohmann/json.hpp>

#include "base/bytes.h"
#include "bowhead/v1/ledger.pb.h"

namespace bowhead {

std::string StatusJson(const v1::Status& status) {
  using Json = nlohmann::ordered_json;
  const auto list = [](const auto& ids) { return std::vector<uint32_t>(ids.begin(), ids.end()); };
  Json peers = Json::array();
  for (const v1::Status::Peer& peer : status.peers()) {
    peers.push_back({{"validator", peer.validator()},
                     {"connected", peer.connected()},
                     {"round", peer.round()},
                     {"commit_index", peer.commit_index()}});
  }
  Json consumers = Json::array();
  for (const v1::Status::Consumer& consumer : status.consumers()) {
    consumers.push_back({{"name", consumer.name()}, {"acknowledged", consumer.acknowledged()}});
  }
  const Json json = {{"validator", status.validator()},
                     {"chain_id", ToHex(status.chain_id())},
                     {"rule", status.rule()},
                     {"phase", status.phase()},
                     {"ready", status.ready()},
                     {"round", status.round()},
                     {"committee_round", status.committee_round()},
                     {"commit_index", status.commit_index()},
                     {"commit_digest", ToHex(status.commit_digest())},
                     {"first_commit_index", status.first_commit_index()},
                     {"floor", status.floor()},
                     {"horizon", status.horizon()},
                     {"leaders", status.leaders()},
                     {"out_of_rotation", list(status.out_of_rotation())},
                     {"schedule_reason", status.schedule_reason()},
                     {"skips_sent", status.skips_sent()},
                     {"equivocators", list(status.equivocators())},
                     {"waiting_for", list(status.waiting_for())},
                     {"transactions", status.transactions()},
                     {"mempool_bytes", status.mempool_bytes()},
                     {"store_bytes", status.store_bytes()},
                     {"peers", peers},
                     {"consumers", consumers}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bowhead
