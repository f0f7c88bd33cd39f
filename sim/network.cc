#include "sim/network.h"

#include <algorithm>
#include <utility>

namespace bowhead::sim {
namespace {

using Kind = Fault::Kind;

constexpr int64_t kMessagesPerSample = 16;
// In an asynchronous period, this share of the messages holds up its link.
constexpr int kStallPercent = 25;

}  // namespace

Network::Network(World& world)
    : world_(world), hosts_(world.chain.size()), links_(hosts_.size() * hosts_.size()) {}

void Network::Attach(ValidatorId id, Endpoint& endpoint) {
  hosts_[id] = {&endpoint, hosts_[id].life + 1};
  for (const ValidatorId peer : world_.chain.everyone()) LinkOf(id, peer) = {};
  Review();
}

void Network::Detach(ValidatorId id) {
  hosts_[id].endpoint = nullptr;
  Review();
}

void Network::Review() {
  const Duration time = world_.timeline.now() + 2 * world_.scenario.DelayMax();
  if (std::exchange(review_at_, time) != time) world_.timeline.At(time, [this] { Reconnect(); });
}

void Network::Reconnect() {
  for (const ValidatorId from : world_.chain.everyone()) {
    Endpoint* endpoint = hosts_[from].endpoint;
    if (endpoint == nullptr) continue;
    for (const ValidatorId to : world_.chain.everyone() - AuthorSet{from}) {
      const int life = hosts_[to].endpoint == nullptr || IsSeenCut(from, to) ? 0 : hosts_[to].life;
      const int known = std::exchange(LinkOf(from, to).life, life);
      if (known == life) continue;
      if (known != 0) endpoint->OnLink(to, false);
      if (life != 0) endpoint->OnLink(to, true);
    }
  }
}

bool Network::IsSeenCut(ValidatorId from, ValidatorId to) const {
  return std::ranges::any_of(world_.faults, [&](const Fault* fault) {
    return fault->Cuts() && fault->noticed && fault->Covers(from, to);
  });
}

void Network::Send(ValidatorId from, const AuthorSet& to, Message message) {
  world_.audit.OnSend(from, message);
  if (!CrossWire(from, message)) return;
  const auto shared = std::make_shared<const Message>(std::move(message));
  for (const ValidatorId peer : to) {
    const int life = LinkOf(from, peer).life;
    const std::optional<Duration> arrival =
        life == 0 ? std::nullopt : Arrival(from, peer, IsBulk(*shared));
    if (!arrival) continue;
    world_.timeline.At(*arrival, [this, shared, from, peer, life, own = hosts_[from].life] {
      const Host& host = hosts_[peer];
      if (host.endpoint == nullptr || host.life != life || hosts_[from].life != own) return;
      world_.audit.OnReceive(*shared);
      host.endpoint->OnMessage(from, *shared);
    });
  }
}

bool Network::CrossWire(ValidatorId from, Message& message) {
  const bool honest = world_.roles.correct.Contains(from);
  // Queries and answers are few, and it is they that come near the limits.
  const bool routine = std::holds_alternative<Parcel>(message) ||
                       std::holds_alternative<Report>(message) ||
                       std::holds_alternative<Evidence>(message);
  if (honest && routine && ++sent_ % kMessagesPerSample != 0) return true;
  const Bytes bytes = Flatten(Encode(message));
  world_.audit.OnEncoded(from, bytes.size());
  try {
    message = Decode(world_.chain, bytes);
    return true;
  } catch (const InvalidInput& error) {
    if (honest) {
      throw Violation("validator {} sends what its peers refuse: {}", from.value, error.what());
    }
    world_.audit.Count(Path::kMessageRefused);
    return false;
  }
}

std::optional<Duration> Network::Arrival(ValidatorId from, ValidatorId to, bool bulk) {
  const Scenario& scenario = world_.scenario;
  Random& random = world_.random;
  const size_t regions = scenario.delays.size();
  Duration arrival = world_.timeline.now() + random.UpTo(scenario.jitter) +
                     scenario.delays[from.value % regions][to.value % regions];
  Duration overtaken{0};
  for (const Fault* fault : world_.faults) {
    if (fault->kind < Kind::kPartition || !fault->Covers(from, to)) continue;
    switch (fault->kind) {
      case Kind::kLoss:
        if (random.Percent(fault->percent)) return std::nullopt;
        break;
      case Kind::kSlow:
        arrival += fault->by;
        break;
      case Kind::kAsynchrony:
        if (random.Percent(kStallPercent)) arrival += random.UpTo(fault->by);
        break;
      case Kind::kReorder:
        overtaken += random.UpTo(fault->by);
        break;
      default:
        return std::nullopt;
    }
  }
  Duration& last = LinkOf(from, to).last_arrival[bulk ? 1 : 0];
  last = std::max(last, arrival);
  return last + overtaken;
}

}  // namespace bowhead::sim
