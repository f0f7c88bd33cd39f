// Configuration files, read and fully checked. A UsageError names the file, the line and the cause.
#pragma once

#include <filesystem>
#include <string>

#include "config/node_config.h"
#include "consensus/chain.h"

namespace bowhead {

Chain LoadChain(const std::filesystem::path& committee_file);
NodeConfig LoadNode(const std::filesystem::path& node_file);

// Enough of the chain id for operators to compare by eye.
std::string ShortChainId(const Chain& chain);

}  // namespace bowhead
