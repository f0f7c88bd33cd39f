// node.toml: the settings of one validator. Paths in it are relative to the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/address.h"
#include "config/committee_file.h"
#include "config/node_config.h"

namespace bowhead {

inline constexpr const char* kCommitteeFile = "committee.toml";
inline constexpr const char* kNodeFile = "node.toml";
inline constexpr const char* kDataDirectory = "data";
inline constexpr const char* kSignedRoundFile = "signed-round";

// Unless set otherwise, clients and HTTP have the two ports after the peers'.
inline constexpr int kClientPortOffset = 1;
inline constexpr int kHttpPortOffset = 2;

// Reads the file and all that it names. Throws UsageError, with the file and the line.
NodeConfig ReadNodeFile(const std::filesystem::path& path, const CommitteeCheck& check);

// The file for a validator whose keys and store are beside it. Without `listen`, the peer port
// follows the validator's address in the committee. Throws UsageError if the ports do not fit.
std::string FormatNodeFile(const std::string& committee_path, const Address& advertised,
                           const std::optional<Address>& listen);

}  // namespace bowhead
