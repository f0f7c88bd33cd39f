// committee.toml: the same file on every validator.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/committee.h"
#include "config/settings.h"

namespace bowhead {

// Checks the parameters against the commit rules, which this folder does not know. It throws a
// UsageError, whose first word is the key at fault unless that is the rule or its fault class.
using CommitteeCheck = std::function<void(const Committee&)>;

// Throws UsageError, with the file and the line.
Committee ReadCommitteeFile(const std::filesystem::path& path, const CommitteeCheck& check);
// The committee must have its fault class filled in.
std::string FormatCommittee(const Committee& committee);

// For files that describe a committee among other things: the keys, and the parameters that are
// set.
std::vector<std::string_view> CommitteeKeysAnd(std::vector<std::string_view> others);
void ReadParameters(const Settings& file, Parameters& parameters);

// Values that read the same in the file and on the command line. Both throw UsageError.
std::optional<int> ParseLeaders(std::string_view text);
PacemakerKind ParsePacemaker(std::string_view text);

}  // namespace bowhead
