#include "config/member_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "base/bytes.h"
#include "config/certificates.h"
#include "config/text.h"

namespace bowhead {
namespace {

PublicKey ParsePublicKey(const std::string& text) {
  const auto key = ArrayFrom<PublicKey>(FromHex(text), "the key");
  if (!IsStrongKey(key)) {
    throw UsageError("the key is weak or mistyped: use the one that `bowhead keygen` made");
  }
  return key;
}

Member ReadMember(const Settings& table) {
  table.Allow({"name", "address", "public_key", "certificate"});
  return {table.Require("name", ParseMemberName),
          table.Require("address", ParseMemberAddress).ToString(),
          table.Require("public_key", ParsePublicKey),
          table.Require("certificate", CheckPeerCertificate)};
}

}  // namespace

std::string ParseMemberName(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  if (text.empty() || text.size() > kMemberNameBytesMax || !std::ranges::all_of(text, is_plain) ||
      std::isalnum(text.front()) == 0 || std::isalnum(text.back()) == 0) {
    throw UsageError(
        "{:?} will not do as a name: use up to {} ASCII letters and digits, with - _ . inside",
        text, kMemberNameBytesMax);
  }
  return text;
}

Address ParseMemberAddress(const std::string& text) {
  Address address = ParseAddress(text);
  if (address.IsWildcard()) {
    throw UsageError("peers cannot dial {}: give the host's name or its own IP address", text);
  }
  return address;
}

std::vector<Member> ReadMembers(const std::vector<Settings>& tables) {
  std::vector<Member> members;
  std::map<std::pair<std::string_view, std::string>, std::string> places;
  for (const Settings& table : tables) {
    const Member& member = members.emplace_back(ReadMember(table));
    const auto claim = [&](std::string_view key, const std::string& value) {
      const auto [first, is_new] = places.emplace(std::pair(key, value), table.Place(key));
      if (!is_new) {
        throw UsageError("{}: duplicate member: {} has the same {} as the member at {}",
                         table.Place(key), member.name, key, first->second);
      }
    };
    claim("public_key", ToHex(ViewOf(member.public_key)));
    claim("certificate", ToLower(SubjectOf(member.certificate)));
    claim("name", ToLower(member.name));
    claim("address", member.address);
  }
  return members;
}

std::vector<Member> ReadMemberFiles(const std::vector<std::filesystem::path>& paths) {
  std::vector<Settings> tables;
  for (const std::filesystem::path& path : paths) {
    const Settings file = Settings::Read(path);
    const std::vector<Settings>& own = file.Tables("member");
    file.Allow({"member"});
    tables.insert(tables.end(), own.begin(), own.end());
  }
  return ReadMembers(tables);
}

std::string FormatMember(const Member& member) {
  return fmt::format(R"([[member]]
name = "{}"
address = "{}"
public_key = "{}"
certificate = """
{}"""
)",
                     member.name, member.address, ToHex(ViewOf(member.public_key)),
                     member.certificate);
}

}  // namespace bowhead
