#include "network/transport.h"

#include <algorithm>
#include <utility>

#include "network/clock.h"
#include "network/rpc.h"

namespace bowhead {
namespace {

// Validators start at different moments, so a short absence is not worth a line.
constexpr Duration kQuietOutageMax = std::chrono::seconds(5);
constexpr Duration kRefusalDelay = std::chrono::milliseconds(500);

RpcServer::Options ServerOptions(const Chain& chain, const Transport::Options& options,
                                 const Pinning& pinning) {
  // A whole committee may run on one host, and be redialling.
  const int per_host = 4 * chain.size() + 16;
  const int connections = std::max(options.connections_max, per_host);
  return {.listener = {.purpose = "peers",
                       .address = options.listen,
                       .connections_max = connections,
                       .connections_per_host_max = per_host},
          .credentials = pinning.ForAnyMember(),
          .calls_max = connections,
          .calls_per_connection_max = 1,
          .message_bytes_max = limits::kPeerMessageBytesMax,
          .buffer_bytes_max = (4 + chain.size()) * limits::kPeerMessageBytesMax,
          .keepalive_time = kKeepaliveTime,
          .keepalive_timeout = kKeepaliveTimeout};
}

}  // namespace

Transport::Transport(CompletionThread& thread, const Chain& chain, const Options& options,
                     Events events)
    : thread_(thread),
      chain_(chain),
      self_(options.self),
      peers_(chain.everyone() - AuthorSet{self_}),
      duplicate_grace_(options.duplicate_grace),
      events_(std::move(events)),
      hello_(NewHello(chain)),
      pinning_(chain, self_, options.private_key),
      links_(chain.size(), {.down_since = Now()}),
      inbound_(thread, chain, self_, events_.message),
      server_(thread, ServerOptions(chain, options, pinning_)) {
  for (const ValidatorId peer : chain.everyone()) {
    for (const Lane lane : kLanes) {
      Outbound::Events lane_events{
          .up = [this, peer] { OnLaneUp(peer); },
          .down = [this, peer](auto code, const auto& cause) { OnLaneDown(peer, code, cause); },
          .room =
              [this, peer, lane] {
                if (lane == Lane::kBulk) events_.bulk_room(peer);
              }};
      lanes_.push_back(std::make_unique<Outbound>(thread, pinning_, hello_, peer,
                                                  chain.member(peer).address, lane,
                                                  std::move(lane_events)));
    }
  }
}

void Transport::Start() {
  server_.Start([this](const ServerCallPtr& call) { Accept(call); });
  thread_.Post([this] {
    for (const ValidatorId peer : peers_) {
      for (const Lane lane : kLanes) LaneTo(peer, lane).DialNow();
    }
  });
}

void Transport::Stop() {
  thread_.Post([this] {
    for (const auto& lane : lanes_) lane->Stop();
  });
  server_.Stop();
  inbound_.Stop();
}

void Transport::Send(const AuthorSet& to, Message message) {
  auto encoded = std::make_shared<const Rope>(Encode(message));
  thread_.Post(
      [this, to = to & peers_, message = std::move(message), encoded = std::move(encoded)] {
        inbound_.shares().OnSent(to, message);
        const Lane lane = IsBulk(message) ? Lane::kBulk : Lane::kLive;
        for (const ValidatorId peer : to) LaneTo(peer, lane).Send(encoded);
      });
}

Traffic Transport::traffic(ValidatorId peer) const {
  const Inbound::Counts& counts = inbound_.counts(peer);
  Traffic traffic{
      .received_bytes = counts.bytes, .invalid = counts.invalid, .throttles = counts.throttles};
  for (const Lane lane : kLanes) {
    traffic.sent_bytes += LaneTo(peer, lane).sent_bytes();
    traffic.dropped += LaneTo(peer, lane).dropped();
  }
  return traffic;
}

Outbound& Transport::LaneTo(ValidatorId peer, Lane lane) const {
  return *lanes_[peer.value * kLanes.size() + static_cast<size_t>(lane)];
}

void Transport::Accept(const ServerCallPtr& call) {
  const auto* lane = std::ranges::find(kLanes, call->method(), MethodOf);
  const std::optional<ValidatorId> peer = pinning_.Identify(call->Certificate());
  if (lane == kLanes.end() || !peer || peer == self_) {
    return call->Finish(grpc::PERMISSION_DENIED, "this port serves only the other validators");
  }
  const auto refuse = [&](grpc::StatusCode code, const std::string& cause) {
    log_.Warn(fmt::format("refuse {}", peer->value),
              fmt::format("refused {}: {}", Describe(chain_, *peer), cause));
    call->Finish(code, cause);
  };
  const Hello theirs{.chain = call->Header(Hello::kChainKey),
                     .summary = call->Header(Hello::kSummaryKey),
                     .process = call->Header(Hello::kProcessKey)};
  if (const auto disagreement = Disagreement(self_, hello_, *peer, theirs)) {
    return refuse(grpc::FAILED_PRECONDITION, *disagreement);
  }
  if (!inbound_.shares().OnOpen(*peer, Now())) {
    // A quick refusal would only bring the next stream sooner. A connection has one at a time.
    return thread_.After(kRefusalDelay, [call] {
      call->Finish(grpc::RESOURCE_EXHAUSTED, "this validator opens streams too often");
    });
  }
  if (!inbound_.Attach(*peer, *lane, theirs.process, call)) {
    return refuse(grpc::ALREADY_EXISTS, "another process with the same key is connected");
  }
  LaneTo(*peer, *lane).DialNow();
}

void Transport::OnLaneUp(ValidatorId peer) {
  if (!std::ranges::all_of(kLanes, [&](Lane lane) { return LaneTo(peer, lane).up(); })) return;
  // Each follows a warning, so these lines need no limit of their own.
  if (links_[peer].reported_down) LogInfo(fmt::format("connected to {}", Describe(chain_, peer)));
  links_[peer] = {.up = true};
  events_.link(peer, true);
  // A process signs only after it has heard a quorum. Hearing only the peers that have accepted it
  // keeps a second process with the same key from getting that far.
  inbound_.Allow(peer, true);
}

void Transport::OnLaneDown(ValidatorId peer, grpc::StatusCode code, const std::string& cause) {
  Link& link = links_[peer];
  const Instant now = Now();
  const auto warn = [&](std::string_view what) {
    link.reported_down |= log_.Warn(fmt::format("{} {}", what, peer.value),
                                    fmt::format("{} {} at {}: {}", what, Describe(chain_, peer),
                                                chain_.member(peer).address, ForLog(cause)));
  };
  if (link.up) {
    link = {.down_since = now};
    events_.link(peer, false);
    // Its streams may be back first, and any answer or fetch that they prompt would be dropped.
    inbound_.Allow(peer, false);
    warn("lost the link to");
  } else if (code == grpc::FAILED_PRECONDITION || code == grpc::ALREADY_EXISTS) {
    warn("was refused by");
  } else if (!link.reported_down && now - link.down_since > kQuietOutageMax) {
    warn("cannot reach");
  }
  link.duplicate_since =
      code == grpc::ALREADY_EXISTS ? std::min(link.duplicate_since, now) : kNever;
  if (code == grpc::ALREADY_EXISTS) HaltIfDuplicate();
}

void Transport::HaltIfDuplicate() {
  AuthorSet refusing;
  for (const ValidatorId peer : peers_) {
    if (links_[peer].duplicate_since < Now() - duplicate_grace_) refusing.Insert(peer);
  }
  if (refusing.Weight() < chain_.witnesses()) return;
  events_.halt(fmt::format(
      "another process is running with the key of {}, as {} peers report; two would sign "
      "conflicting blocks, so this one stops. Stop the other before you start this one",
      Describe(chain_, self_), refusing.Weight()));
}

}  // namespace bowhead
