#pragma once

#include <map>
#include <string>

#include "network/completion_thread.h"
#include "network/server_call.h"
#include "node/runtime/observer.h"

namespace bowhead {

// The standard health service. The empty name asks whether the node is healthy, and the ledger's
// name whether it is ready. Use it on the completion thread.
class Health {
 public:
  Health(CompletionThread& thread, Observer& observer) : thread_(thread), observer_(observer) {}

  void Check(const ServerCallPtr& call);
  void Watch(const ServerCallPtr& call);

 private:
  struct Watcher {
    std::string service;
    std::string last_sent;
  };

  void Poll();

  CompletionThread& thread_;
  Observer& observer_;
  std::map<ServerCallPtr, Watcher> watchers_;
  bool polling_ = false;
};

}  // namespace bowhead
