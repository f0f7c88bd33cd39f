#pragma once

#include "config/node_config.h"
#include "node/runtime/api/client_port.h"
#include "node/runtime/driver.h"
#include "node/runtime/http/http_server.h"
#include "storage/open.h"

namespace bowhead {

// One validator process: its parts, and who tells whom.
//
//   network thread   gRPC for peers and clients; checks what peers send
//   core thread      the Replica; it is the thread that calls Run
//   disk thread      signs, writes, syncs and prunes
//   others           read the store, check large messages, accept connections, serve HTTP
class Node final : private Observer {
 public:
  // Opens the store and takes the ports. `config` must outlive the node.
  explicit Node(const NodeConfig& config);
  ~Node() override;

  // As RunNode.
  void Run();

 private:
  void GetStatus(std::function<void(NodeStatus)> then) override;
  void GetEvidence(std::function<void(std::vector<Evidence>)> then) override;
  void GetWindow(uint64_t rounds, uint64_t to_round, std::function<void(Window)> then) override;

  Transport::Events TransportEvents();
  Disk::Events DiskEvents();
  Submissions::Events SubmissionEvents();
  std::function<void(const std::string&)> Failure();

  const NodeConfig& config_;
  const Chain chain_;
  const int descriptors_;
  EventLoop loop_;
  Metrics metrics_;
  OpenedStore opened_;
  Store store_;
  SignedRoundFile signed_round_;
  Replica replica_;
  CompletionThread network_thread_;
  Transport transport_;
  Submissions submissions_;
  Subscriptions subscriptions_;
  Disk disk_;
  Answerer answerer_;
  Consumers consumers_;
  ClientPort client_port_;
  HttpServer http_server_;
  Driver driver_;
};

}  // namespace bowhead
