#pragma once

#include <string>
#include <string_view>

namespace bowhead {

inline constexpr int kPortMax = 65535;

struct Address {
  // A host name in lower case, or an IPv4 or IPv6 address in canonical form and without brackets.
  std::string host;
  int port = 0;

  bool operator==(const Address&) const = default;
  bool IsIpv6() const { return host.find(':') != std::string::npos; }
  // Decided without a name lookup, so the only name that counts is localhost.
  bool IsLoopback() const;
  // Whether the host is 0.0.0.0 or ::, on which one can listen but not be reached.
  bool IsWildcard() const { return host == "0.0.0.0" || host == "::"; }
  std::string ToString() const;
};

// Reads NAME:PORT, IPV4:PORT or [IPV6]:PORT. Throws UsageError.
Address ParseAddress(std::string_view text);
// Reads the host alone, to the form of Address::host. Throws UsageError.
std::string ParseHost(std::string_view text);
bool IsIpAddress(const std::string& host);

}  // namespace bowhead
