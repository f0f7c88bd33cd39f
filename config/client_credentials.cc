#include "config/client_credentials.h"

#include "config/files.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAuthorityCertificate = "ca.crt";
constexpr const char* kAuthorityKey = "ca.key";
constexpr const char* kCertificate = "tls.crt";
constexpr const char* kKey = "tls.key";

TlsIdentity LoadIdentity(const fs::path& certificate, const fs::path& key) {
  TlsIdentity identity{ReadTextFile(certificate), ReadSecretFile(key)};
  At(certificate.string(), [&] { CheckValidNow(identity.certificate); });
  if (!At(key.string(), [&] { return IsKeyOf(identity.certificate, identity.private_key); })) {
    throw UsageError("{} is not the key of {}", key.string(), certificate.string());
  }
  return identity;
}

}  // namespace

TlsCredentials LoadTlsCredentials(const fs::path& directory) {
  const TlsIdentity identity = LoadIdentity(directory / kCertificate, directory / kKey);
  const fs::path path = directory / kAuthorityCertificate;
  const std::string authority = ReadTextFile(path);
  // The file may be a bundle in which some have expired, so only its form is checked.
  At(path.string(), [&] { SubjectOf(authority); });
  return {authority, identity.certificate, identity.private_key};
}

void SaveTlsCredentials(const fs::path& directory, const TlsCredentials& credentials) {
  for (const char* name : {kKey, kCertificate, kAuthorityCertificate}) {
    RequireAbsent(directory / name);
  }
  WriteNewFile(directory / kKey, credentials.private_key, Access::kSecret);
  WriteNewFile(directory / kCertificate, credentials.certificate);
  WriteNewFile(directory / kAuthorityCertificate, credentials.authority);
}

TlsIdentity LoadAuthority(const fs::path& directory) {
  return LoadIdentity(directory / kAuthorityCertificate, directory / kAuthorityKey);
}

void SaveAuthority(const fs::path& directory, const TlsIdentity& authority) {
  RequireAbsent(directory / kAuthorityCertificate);
  WriteNewFile(directory / kAuthorityKey, authority.private_key, Access::kSecret);
  WriteNewFile(directory / kAuthorityCertificate, authority.certificate);
}

}  // namespace bowhead
