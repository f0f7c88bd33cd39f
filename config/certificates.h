// P-256 keys and X.509 certificates, in PEM. What reads PEM throws UsageError if it cannot.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace bowhead {

// Every peer certificate carries this DNS name, and dialers ask for it. It means nothing: a peer
// is identified by its certificate.
inline constexpr std::string_view kPeerTlsName = "bowhead";

inline constexpr std::chrono::days kAuthorityLifetime{3650};
inline constexpr std::chrono::days kCertificateLifetime{730};

struct TlsIdentity {
  std::string certificate;
  std::string private_key;
};

// Self-signed, unable to issue others, and with a subject of its own. It never expires.
TlsIdentity MakePeerIdentity();

// For the client port: an authority, and what it issues. `hosts` are names and IP addresses.
TlsIdentity MakeAuthority(std::chrono::days lifetime);
TlsIdentity IssueServer(const TlsIdentity& authority, const std::vector<std::string>& hosts,
                        std::chrono::days lifetime);
TlsIdentity IssueClient(const TlsIdentity& authority, const std::string& name,
                        std::chrono::days lifetime);

// Checks that the certificate is as MakePeerIdentity makes them. Returns it in the form that
// OpenSSL writes, in which gRPC also reports a peer's certificate.
std::string CheckPeerCertificate(std::string_view certificate);
// Throws UsageError unless the first certificate is valid now.
void CheckValidNow(std::string_view certificate);
bool IsKeyOf(std::string_view certificate, std::string_view private_key);
std::string SubjectOf(std::string_view certificate);

}  // namespace bowhead
