#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "network/inbound.h"
#include "network/outbound.h"
#include "network/rpc_server.h"
#include "network/traffic.h"

namespace bowhead {

// Messages to and from the other members of a committee. Any message may be dropped, and those of
// one lane keep their order. Thread-safe. Stop it before the completion thread, and destroy it
// after.
class Transport {
 public:
  struct Options {
    ValidatorId self;
    std::string private_key;
    std::string listen;
    int connections_max = 1024;
    // How long peers may say that another process runs with this key before this one gives up. It
    // must outlast the keepalive that clears away a dead predecessor.
    Duration duplicate_grace = std::chrono::seconds(8);
  };

  // All run on the completion thread.
  struct Events {
    // Pass each envelope to Consumed, or its peer is soon no longer read.
    std::function<void(Envelope)> message;
    std::function<void(ValidatorId, bool up)> link;
    // HasRoom has become true for the bulk lane.
    std::function<void(ValidatorId)> bulk_room;
    // Another process runs with this key, so this one must stop.
    std::function<void(const std::string& cause)> halt;
  };

  // Takes the port, or throws Error.
  Transport(CompletionThread& thread, const Chain& chain, const Options& options, Events events);

  void Start();
  void Stop();

  void Send(const AuthorSet& to, Message message);
  void Consumed(const Envelope& envelope) { inbound_.Consumed(envelope); }
  // Whether a message for the peer would be the next to be written.
  bool HasRoom(ValidatorId peer, Lane lane) const { return LaneTo(peer, lane).has_room(); }

  Traffic traffic(ValidatorId peer) const;
  const Listener& listener() const { return server_.listener(); }

 private:
  struct Link {
    bool up = false;
    // Whether the log has said that it is down.
    bool reported_down = false;
    Instant down_since;
    // Since when the peer has been refusing this process in favour of another.
    Instant duplicate_since = kNever;
  };

  Outbound& LaneTo(ValidatorId peer, Lane lane) const;
  void Accept(const ServerCallPtr& call);
  void OnLaneUp(ValidatorId peer);
  void OnLaneDown(ValidatorId peer, grpc::StatusCode code, const std::string& cause);
  void HaltIfDuplicate();

  CompletionThread& thread_;
  const Chain& chain_;
  ValidatorId self_;
  AuthorSet peers_;
  Duration duplicate_grace_;
  Events events_;
  Hello hello_;
  Pinning pinning_;
  LimitedLog log_;
  PerValidator<Link> links_;
  std::vector<std::unique_ptr<Outbound>> lanes_;
  Inbound inbound_;
  RpcServer server_;
};

}  // namespace bowhead
