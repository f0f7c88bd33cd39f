// What is public of a validator: a [[member]] table, in a file of its own or in the committee's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/address.h"
#include "config/committee.h"
#include "config/settings.h"

namespace bowhead {

inline constexpr size_t kMemberNameBytesMax = 63;

// A name is safe as it stands in a file name, a unit file and a label. Both throw UsageError.
std::string ParseMemberName(const std::string& text);
Address ParseMemberAddress(const std::string& text);

// Both throw UsageError, also if two members share a name, an address, a key or a certificate.
std::vector<Member> ReadMembers(const std::vector<Settings>& tables);
std::vector<Member> ReadMemberFiles(const std::vector<std::filesystem::path>& paths);

std::string FormatMember(const Member& member);

}  // namespace bowhead
