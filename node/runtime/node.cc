#include "node/runtime/node.h"

#include <algorithm>
#include <utility>

#include "inspect/window.h"
#include "node/runtime/http/routes.h"

namespace bowhead {
namespace {

constexpr int kPeerConnectionsMax = 1024;

OpenedStore Open(const NodeConfig& config, const Chain& chain) {
  OpenedStore opened = OpenStore(config.data_directory, chain, config.self, config.retain_bytes);
  if (!opened.loss.empty()) LogWarning(opened.loss);
  return opened;
}

}  // namespace

// The ports share out a part of the descriptors, so that connections cannot starve the store.
Node::Node(const NodeConfig& config)
    : config_(config),
      chain_(config.committee),
      descriptors_(RaiseDescriptorLimit()),
      opened_(Open(config, chain_)),
      store_(*opened_.engine, chain_, config.self, config.retain_bytes),
      signed_round_(config.signed_round_file),
      replica_(chain_, config.self,
               {.restored = config.restored,
                .signed_round = signed_round_.round(),
                .without = config.without},
               store_.Recover()),
      transport_(network_thread_, chain_,
                 {.self = config.self,
                  .private_key = config.tls_private_key,
                  .listen = config.peer_listen,
                  .connections_max = std::min(kPeerConnectionsMax, descriptors_ / 8)},
                 TransportEvents()),
      submissions_(network_thread_, config.mempool_bytes, SubmissionEvents()),
      subscriptions_(network_thread_, store_, Failure()),
      disk_(store_, chain_, config.signing_seed, signed_round_, DiskEvents()),
      answerer_(store_, transport_, chain_.size(), Failure()),
      consumers_(network_thread_, disk_, subscriptions_),
      client_port_({network_thread_, *this, submissions_, consumers_}, config,
                   std::min(limits::kClientConnectionsMax, descriptors_ / 4)),
      http_server_(config.http_listen, std::min(HttpServer::kConnectionsMax, descriptors_ / 16),
                   [this](std::string_view path) { return AnswerHttp(*this, metrics_, path); }),
      driver_({loop_, replica_, transport_, disk_, answerer_, submissions_, subscriptions_,
               metrics_}) {}

// The network thread stops last, because the others post to it.
Node::~Node() {
  http_server_.Stop();
  answerer_.Stop();
  transport_.Stop();
  client_port_.Stop();
  subscriptions_.Stop();
  disk_.Stop();
  network_thread_.Stop();
}

void Node::Run() {
  transport_.Start();
  client_port_.Start();
  http_server_.Start();
  LogInfo(
      fmt::format("{} of chain {} starts at commit {}: peers on {}, clients on {}{}, HTTP on {}",
                  Describe(chain_, config_.self), ToHex(ViewOf(chain_.id()).substr(0, 8)),
                  store_.last_commit().value, config_.peer_listen, config_.client_listen,
                  config_.client_tls ? " (TLS)" : "", config_.http_listen));
  driver_.Run();
  LogInfo(fmt::format("stopping at commit {}", subscriptions_.newest().value));
}

void Node::GetStatus(std::function<void(NodeStatus)> then) {
  loop_.Post([this, then = std::move(then)] {
    NodeStatus status{.chain = &chain_,
                      .self = config_.self,
                      .replica = replica_.Status(),
                      .trouble = transport_.listener().trouble(),
                      .traffic = PerValidator<Traffic>(chain_.size()),
                      .consumers = store_.consumers(),
                      .store_bytes = store_.bytes(),
                      .store_bytes_max = config_.retain_bytes,
                      .mempool_bytes = submissions_.bytes(),
                      .mempool_bytes_max = config_.mempool_bytes,
                      .refused_requests = submissions_.refused(),
                      .subscribers = subscriptions_.count()};
    if (!status.trouble) status.trouble = client_port_.listener().trouble();
    for (const ValidatorId id : chain_.everyone()) status.traffic[id] = transport_.traffic(id);
    then(std::move(status));
  });
}

void Node::GetEvidence(std::function<void(std::vector<Evidence>)> then) {
  loop_.Post([this, then = std::move(then)] { then(replica_.evidence()); });
}

void Node::GetWindow(uint64_t rounds, uint64_t to_round, std::function<void(Window)> then) {
  loop_.Post([this, rounds, to_round, then = std::move(then)] {
    then(TakeWindow(chain_, replica_.dag(), replica_.sequencer(), rounds, to_round));
  });
}

Transport::Events Node::TransportEvents() {
  Transport::Events events;
  events.message = [this](Envelope envelope) {
    loop_.Post(
        [this, envelope = std::move(envelope)]() mutable { driver_.Receive(std::move(envelope)); });
  };
  events.link = [this](ValidatorId peer, bool up) {
    loop_.Post([this, peer, up] { replica_.OnLink(peer, up); });
  };
  events.bulk_room = [this](ValidatorId) { answerer_.Wake(); };
  events.halt = Failure();
  return events;
}

Disk::Events Node::DiskEvents() {
  Disk::Events events;
  events.durable = [this](std::vector<Parcel> own, Duration took) {
    loop_.Post([this, own = std::move(own)]() mutable { replica_.OnDurable(std::move(own)); });
    metrics_.ObserveSync(took);
  };
  events.pruned = [this](const Extent& extent) {
    loop_.Post([this, extent] { replica_.OnPruned(extent); });
  };
  events.dropped = [this](const std::string& consumer) {
    LogWarning(
        fmt::format("dropped consumer \"{}\" because the disk is about to fill", ForLog(consumer)));
    subscriptions_.Dismiss(consumer);
  };
  events.room = [this] { loop_.Post([] {}); };
  events.failed = Failure();
  return events;
}

Submissions::Events Node::SubmissionEvents() {
  Submissions::Events events;
  events.submit = [this](Ticket ticket, Payload request) {
    loop_.Post([this, ticket, request = std::move(request)]() mutable {
      replica_.OnSubmit(ticket, std::move(request));
    });
  };
  events.committed = [this](Duration latency) { metrics_.ObserveCommitLatency(latency); };
  return events;
}

std::function<void(const std::string&)> Node::Failure() {
  return [this](const std::string& cause) { loop_.Fail(cause); };
}

}  // namespace bowhead
