#include "node/runtime/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

class Families {
 public:
  // A name that ends in _total is a counter, and any other a gauge.
  template <typename Number>
  void Add(std::string_view name, const char* help, Number number, Labels labels = {}) {
    const auto value = static_cast<double>(number);
    Find(name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge)
        .metric.push_back({.label = std::move(labels), .counter = {value}, .gauge = {value}});
  }
  void Add(std::string_view name, const char* help, const prometheus::Histogram& histogram) {
    Find(name, help, MetricType::Histogram).metric.push_back(histogram.Collect());
  }
  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::MetricFamily& Find(std::string_view name, const char* help, MetricType type) {
    const std::string full_name = fmt::format("bowhead_{}", name);
    const auto found = std::ranges::find(families_, full_name, &prometheus::MetricFamily::name);
    if (found != families_.end()) return *found;
    families_.push_back({.name = full_name, .help = help, .type = type});
    return families_.back();
  }

  std::vector<prometheus::MetricFamily> families_;
};

void AddConsensus(Families& out, const NodeStatus& status) {
  const ReplicaStatus& replica = status.replica;
  out.Add("ready", "1 when caught up and committing.", !status.Unreadiness());
  out.Add("round", "Round of this validator's newest block.", replica.round.value);
  out.Add("committee_round", "Round that the committee has reached.",
          replica.committee_round.value);
  out.Add("commit_index", "Newest commit.", replica.state.index.value);
  out.Add("first_commit_index", "Oldest commit on disk.", replica.extent.first_commit.value);
  out.Add("floor", "Round at or below which nothing is delivered.", replica.state.floor.value);
  out.Add("horizon", "Round at or below which blocks are deleted.", replica.extent.horizon.value);
  out.Add("leaders", "Leaders in a round.", replica.state.schedule.leaders);
  out.Add("out_of_rotation", "Validators that may not lead.", status.OutOfRotation().Weight());
  out.Add("equivocators", "Validators against which evidence is held.",
          replica.equivocators.Weight());
  out.Add("blocks_held", "Blocks above the floor.", replica.blocks_held);
  out.Add("waiting_blocks", "Blocks that wait for their history.", replica.waiting_blocks);
  out.Add("waiting_bytes", "Size of the blocks that wait.", replica.waiting_bytes);

  const Counters& counters = replica.counters;
  out.Add("transactions_total", "Committed transactions.", counters.transactions);
  out.Add("timeouts_total", "Rounds that ended by the timeout.", counters.timeouts);
  out.Add("skips_sent_total", "Skip messages sent.", counters.skips_sent);
  out.Add("bootstraps_total", "Checkpoints adopted.", counters.bootstraps);
  out.Add("reproposed_requests_total", "Requests proposed again.", counters.reproposed_requests);
  out.Add("fetches_total", "Fetches sent.", counters.fetches);
  out.Add("deferrals_total", "Twins put off by the novelty budget.", counters.deferrals);
}

void AddResources(Families& out, const NodeStatus& status) {
  out.Add("mempool_bytes", "Requests that await their commit.", status.mempool_bytes);
  out.Add("mempool_limit_bytes", "Limit on the mempool.", status.mempool_bytes_max);
  out.Add("refused_requests_total", "Requests refused.", status.refused_requests);
  out.Add("subscribers", "Open Subscribe calls.", status.subscribers);
  out.Add("store_bytes", "Size of the store.", status.store_bytes);
  out.Add("store_limit_bytes", "Budget of the store.", status.store_bytes_max);
  for (const Consumer& consumer : status.consumers) {
    out.Add("consumer_lag_commits", "Commits that a consumer has yet to acknowledge.",
            std::max<int64_t>(0, status.replica.state.index - consumer.acknowledged),
            {{"consumer", consumer.name}});
  }
}

void AddPeer(Families& out, const NodeStatus& status, ValidatorId id) {
  const PeerStatus& peer = status.replica.peers[id];
  const Traffic& traffic = status.traffic[id];
  const auto add = [&](const char* name, const char* help, int64_t value) {
    out.Add(name, help, std::max<int64_t>(0, value), {{"peer", std::to_string(id.value)}});
  };
  add("peer_connected", "1 while the link is up.", peer.connected ? 1 : 0);
  add("peer_lag_rounds", "Rounds behind the committee.",
      status.replica.committee_round - peer.round);
  add("peer_lag_commits", "Commits behind this node.",
      status.replica.state.index - peer.commit_index);
  add("peer_sent_bytes_total", "Message bytes sent.", traffic.sent_bytes);
  add("peer_received_bytes_total", "Message bytes received.", traffic.received_bytes);
  add("peer_dropped_messages_total", "Messages that it did not read in time.", traffic.dropped);
  add("peer_invalid_messages_total", "Messages from it that failed a check.", traffic.invalid);
  add("peer_throttles_total", "Pauses in reading from it.", traffic.throttles);
}

}  // namespace

Metrics::Metrics()
    : commit_latency_({0.0005, 0.001, 0.002, 0.003, 0.004, 0.005, 0.0075, 0.01,
                       0.015,  0.02,  0.03,  0.05,  0.075, 0.1,   0.15,   0.25,
                       0.35,   0.5,   0.75,  1,     2.5,   5,     10,     30}),
      sync_({0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.125, 0.25,
             0.5, 1, 4}) {}

void Metrics::ObserveCommitLatency(Duration latency) { commit_latency_.Observe(Seconds(latency)); }

void Metrics::ObserveSync(Duration took) { sync_.Observe(Seconds(took)); }

std::string Metrics::Render(const NodeStatus& status) const {
  Families out;
  out.Add("info", "Always 1.", 1,
          {{"validator", std::to_string(status.self.value)},
           {"chain", ToHex(ViewOf(status.chain->id()))},
           {"rule", status.chain->parameters().faults.rule}});
  AddConsensus(out, status);
  for (size_t i = 0; i < verdicts_.size(); ++i) {
    const auto route = static_cast<Route>(i);
    const bool skip = route == Route::kDirectSkip || route == Route::kIndirectSkip;
    out.Add("verdicts_total", "Decided slots.", verdicts_[i].load(),
            {{"verdict", skip ? "skip" : "commit"}, {"route", std::string(NameOf(route))}});
  }
  out.Add("commit_latency_seconds", "From taking a request to its commit.", commit_latency_);
  out.Add("sync_seconds", "Signing, writing and syncing an own block.", sync_);
  AddResources(out, status);
  for (const ValidatorId id : status.chain->everyone() - AuthorSet{status.self}) {
    AddPeer(out, status, id);
  }
  return out.Text();
}

}  // namespace bowhead
