// A committee whose validators all run on this host.
#pragma once

#include <filesystem>

#include "consensus/chain.h"

namespace bowhead {

inline constexpr int kBasePortDefault = 7600;
// Validator I listens for peers at the base port plus I times this; clients and HTTP follow.
inline constexpr int kPortsPerValidator = 10;

// Throws UsageError unless every validator's ports exist.
void CheckBasePort(int base_port, int validators);

std::filesystem::path CommitteePath(const std::filesystem::path& directory);
std::filesystem::path NodeConfigPath(const std::filesystem::path& directory, int validator);

// Writes the committee file, and each validator's node.toml, keys and empty store. Throws
// UsageError, and writes nothing, if the request is wrong or one of these exists.
Chain WriteLocalCommittee(const std::filesystem::path& directory, int validators,
                          const Parameters& parameters, int base_port);

}  // namespace bowhead
