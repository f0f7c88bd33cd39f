// All that a node says about itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consensus/chain.h"
#include "network/traffic.h"
#include "node/status.h"
#include "storage/store.h"

namespace bowhead {

namespace v1 {
class Status;
}

struct NodeStatus {
  const Chain* chain = nullptr;
  ValidatorId self;
  ReplicaStatus replica;
  // Why the node is unhealthy, if it is.
  std::optional<std::string> trouble;
  PerValidator<Traffic> traffic;
  std::vector<Consumer> consumers;
  uint64_t store_bytes = 0;
  uint64_t store_bytes_max = 0;
  uint64_t mempool_bytes = 0;
  uint64_t mempool_bytes_max = 0;
  int64_t refused_requests = 0;
  int64_t subscribers = 0;

  AuthorSet OutOfRotation() const;
  // Why the node is not ready, if it is not.
  std::optional<std::string> Unreadiness() const;
  v1::Status ToProto() const;
};

}  // namespace bowhead
