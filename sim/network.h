#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/world.h"

namespace bowhead::sim {

// The links between validators. Each keeps its order, in a live and a bulk lane, unless a fault
// says otherwise. A message travels only between the two processes that made the link.
class Network {
 public:
  class Endpoint {
   public:
    virtual ~Endpoint() = default;
    virtual void OnMessage(ValidatorId from, const Message& message) = 0;
    virtual void OnLink(ValidatorId peer, bool up) = 0;
  };

  explicit Network(World& world);

  // A process has started or stopped. Its peers notice after a round trip.
  void Attach(ValidatorId id, Endpoint& endpoint);
  void Detach(ValidatorId id);
  // Call it when the faults in force change.
  void Review();

  // What an adversary sends, and a sample of the rest, goes through the wire format.
  void Send(ValidatorId from, const AuthorSet& to, Message message);

 private:
  struct Host {
    Endpoint* endpoint = nullptr;
    // Counts its starts.
    int life = 0;
  };
  struct Link {
    // The life of the receiver that the sender is connected to; 0 if it knows the link is down.
    int life = 0;
    std::array<Duration, 2> last_arrival{};
  };

  Link& LinkOf(ValidatorId from, ValidatorId to) {
    return links_[from.value * hosts_.size() + to.value];
  }
  void Reconnect();
  bool IsSeenCut(ValidatorId from, ValidatorId to) const;
  // False if the receiver would refuse it.
  bool CrossWire(ValidatorId from, Message& message);
  // None if the message is lost.
  std::optional<Duration> Arrival(ValidatorId from, ValidatorId to, bool bulk);

  World& world_;
  PerValidator<Host> hosts_;
  std::vector<Link> links_;
  std::optional<Duration> review_at_;
  int64_t sent_ = 0;
};

}  // namespace bowhead::sim
