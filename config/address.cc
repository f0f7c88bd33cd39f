#include "config/address.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "config/text.h"

namespace bowhead {
namespace {

constexpr size_t kHostNameBytesMax = 253;

std::optional<std::string> CanonicalIp(const std::string& host) {
  if (host.find('\0') != std::string::npos) return std::nullopt;
  for (const int family : {AF_INET, AF_INET6}) {
    in6_addr binary{};
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (inet_pton(family, host.c_str(), &binary) == 1) {
      return inet_ntop(family, &binary, text.data(), text.size());
    }
  }
  return std::nullopt;
}

// Digits and dots alone are a mistyped IPv4 address, which a resolver might read in its own way.
bool IsHostName(std::string_view host) {
  constexpr auto kNone = std::string_view::npos;
  return host.size() <= kHostNameBytesMax && host.find_first_not_of("0123456789.") != kNone &&
         host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == kNone &&
         host.find("..") == kNone && host.front() != '.' && host.front() != '-';
}

}  // namespace

bool IsIpAddress(const std::string& host) { return CanonicalIp(host).has_value(); }

bool Address::IsLoopback() const {
  return host == "localhost" || host == "::1" || (IsIpAddress(host) && host.starts_with("127."));
}

std::string Address::ToString() const {
  return IsIpv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string ParseHost(std::string_view text) {
  std::string host = ToLower(Trim(text));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (const auto ip = CanonicalIp(host)) return *ip;
  if (!IsHostName(host)) throw UsageError("{:?} is neither a host name nor an IP address", text);
  return host;
}

Address ParseAddress(std::string_view text) {
  const std::string_view address = Trim(text);
  const size_t colon = address.rfind(':');
  const std::string_view host = address.substr(0, colon);
  const bool has_bare_colon = host.find(':') != std::string_view::npos && !host.ends_with(']');
  if (colon == std::string_view::npos || host.empty() || has_bare_colon) {
    throw UsageError("{:?} is not HOST:PORT, such as example.org:7600 or [2001:db8::1]:7600", text);
  }
  int port = 0;
  const auto [rest, error] = std::from_chars(address.begin() + colon + 1, address.end(), port);
  if (error != std::errc() || rest != address.end() || port < 1 || port > kPortMax) {
    throw UsageError("the port in {:?} must be a number from 1 to {}", text, kPortMax);
  }
  return {ParseHost(host), port};
}

}  // namespace bowhead
