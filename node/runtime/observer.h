#pragma once

#include <functional>
#include <vector>

#include "node/runtime/node_status.h"

namespace bowhead {

struct Window;

// Looks into a running node, from any thread. Each callback runs on the core's thread, so it should
// only hand its argument on.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void GetStatus(std::function<void(NodeStatus)> then) = 0;
  virtual void GetEvidence(std::function<void(std::vector<Evidence>)> then) = 0;
  // As TakeWindow.
  virtual void GetWindow(uint64_t rounds, uint64_t to_round, std::function<void(Window)> then) = 0;
};

}  // namespace bowhead
