#pragma once

#include <functional>
#include <map>
#include <string>

#include "network/rpc_server.h"
#include "node/runtime/api/consumers.h"
#include "node/runtime/api/health.h"
#include "node/runtime/api/submissions.h"
#include "node/runtime/observer.h"

namespace bowhead {

// The gRPC services for clients and operators. Stop it before the completion thread, and destroy
// it after.
class ClientPort {
 public:
  // Well over the largest valid request, so that one that is too large gets a proper refusal.
  static constexpr size_t kMessageBytesMax = 16 * limits::kMiB;
  static constexpr int kExportsMax = 4;

  struct Parts {
    CompletionThread& thread;
    Observer& observer;
    Submissions& submissions;
    Consumers& consumers;
  };

  // Takes the port, or throws Error.
  ClientPort(Parts parts, const NodeConfig& config, int connections_max);

  void Start();
  void Stop();

  const Listener& listener() const { return server_.listener(); }

 private:
  void GetStatus(const ServerCallPtr& call);
  void GetEvidence(const ServerCallPtr& call);
  void ExportDag(const ServerCallPtr& call);

  Parts parts_;
  Health health_;
  std::map<std::string, std::function<void(const ServerCallPtr&)>> methods_;
  int exports_ = 0;
  Workers exporter_{"export", 1};
  RpcServer server_;
};

}  // namespace bowhead
