#pragma once

#include "config/node_config.h"

namespace bowhead {

// Runs one validator until SIGTERM or SIGINT. Throws UsageError for a wrong configuration, and
// Error when the node must stop.
void RunNode(const NodeConfig& config);

}  // namespace bowhead
