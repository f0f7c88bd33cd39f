#include "config/certificates.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>
#include <memory>
#include <optional>
#include <sstream>
#include <utility>

#include "base/bytes.h"
#include "base/crypto.h"
#include "config/address.h"
#include "config/text.h"

namespace bowhead {
namespace {

template <auto kFree>
struct Free {
  void operator()(auto* object) const { kFree(object); }
};
using Buffer = std::unique_ptr<BIO, Free<BIO_free>>;
using Key = std::unique_ptr<EVP_PKEY, Free<EVP_PKEY_free>>;
using Certificate = std::unique_ptr<X509, Free<X509_free>>;
using Extensions = std::vector<std::pair<int, std::string>>;

constexpr size_t kCommonNameBytesMax = 64;

void Check(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL failed: {}", ERR_error_string(ERR_get_error(), nullptr));
}

template <typename Write>
std::string Written(Write write) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  Check(buffer && write(buffer.get()) > 0);
  char* data = nullptr;
  const auto size = BIO_get_mem_data(buffer.get(), &data);
  return {data, static_cast<size_t>(size)};
}

// OpenSSL does not find PEM that an editor has indented.
Buffer Unindented(std::string_view pem) {
  Buffer buffer(BIO_new(BIO_s_mem()));
  std::istringstream lines{std::string(pem)};
  for (std::string line; std::getline(lines, line);) {
    if (Trim(line).empty()) continue;
    Check(BIO_puts(buffer.get(), fmt::format("{}\n", Trim(line)).c_str()) >= 0);
  }
  return buffer;
}

// Keeps OpenSSL from asking at the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

Certificate ReadCertificate(std::string_view pem) {
  Certificate read(PEM_read_bio_X509(Unindented(pem).get(), nullptr, NoPassphrase, nullptr));
  const bool whole = read && X509_get0_pubkey(read.get()) != nullptr;
  ERR_clear_error();
  if (!whole) throw UsageError("not a whole certificate in PEM");
  return read;
}

Key ReadKey(std::string_view pem) {
  Key key(PEM_read_bio_PrivateKey(Unindented(pem).get(), nullptr, NoPassphrase, nullptr));
  ERR_clear_error();
  if (!key) throw UsageError("not a whole private key in PEM, without a passphrase");
  return key;
}

std::string ToPem(const Certificate& certificate) {
  return Written([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); });
}

std::string RandomHex() { return ToHex(ViewOf(SigningKey::RandomSeed())).substr(0, 24); }

// Self-signed without an issuer, and everlasting without a lifetime.
TlsIdentity Make(const std::string& name, const Extensions& extensions, const TlsIdentity* issuer,
                 std::optional<std::chrono::days> lifetime) {
  const Key key(EVP_EC_gen("P-256"));
  const Certificate made(X509_new());
  Check(key && made);
  const Certificate issuer_certificate = issuer ? ReadCertificate(issuer->certificate) : nullptr;
  const Key issuer_key = issuer ? ReadKey(issuer->private_key) : nullptr;
  X509* const signer = issuer ? issuer_certificate.get() : made.get();

  const std::unique_ptr<ASN1_INTEGER, Free<ASN1_INTEGER_free>> serial(
      s2i_ASN1_INTEGER(nullptr, ("0x1" + RandomHex()).c_str()));
  Check(serial && X509_set_serialNumber(made.get(), serial.get()) &&
        X509_set_version(made.get(), X509_VERSION_3) && X509_set_pubkey(made.get(), key.get()) &&
        X509_NAME_add_entry_by_NID(X509_get_subject_name(made.get()), NID_commonName, MBSTRING_UTF8,
                                   reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                   0) &&
        X509_set_issuer_name(made.get(), X509_get_subject_name(signer)));
  // Valid since long ago, so that a host whose clock is behind accepts it.
  Check(ASN1_TIME_set_string_X509(X509_getm_notBefore(made.get()), "19700101000000Z"));
  ASN1_TIME* const end = X509_getm_notAfter(made.get());
  Check(lifetime ? X509_time_adj_ex(end, lifetime->count(), 0, nullptr) != nullptr
                 : ASN1_TIME_set_string_X509(end, "99991231235959Z") == 1);

  X509V3_CTX context;
  X509V3_set_ctx(&context, signer, made.get(), nullptr, nullptr, 0);
  const auto extend = [&](int kind, const std::string& value) {
    const std::unique_ptr<X509_EXTENSION, Free<X509_EXTENSION_free>> extension(
        X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()));
    Check(extension && X509_add_ext(made.get(), extension.get(), -1));
  };
  extend(NID_subject_key_identifier, "hash");
  if (issuer) extend(NID_authority_key_identifier, "keyid");
  for (const auto& [kind, value] : extensions) extend(kind, value);
  Check(X509_sign(made.get(), issuer ? issuer_key.get() : key.get(), EVP_sha256()) > 0);

  return {ToPem(made), Written([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

TlsIdentity MakePeerIdentity() {
  // TLS libraries look a trusted certificate up by its subject, so no two may share one.
  return Make("bowhead validator " + RandomHex(),
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_ext_key_usage, "serverAuth,clientAuth"},
               {NID_subject_alt_name, fmt::format("DNS:{}", kPeerTlsName)}},
              nullptr, std::nullopt);
}

TlsIdentity MakeAuthority(std::chrono::days lifetime) {
  return Make("bowhead authority " + RandomHex(),
              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
               {NID_key_usage, "critical,keyCertSign,cRLSign"}},
              nullptr, lifetime);
}

TlsIdentity IssueServer(const TlsIdentity& authority, const std::vector<std::string>& hosts,
                        std::chrono::days lifetime) {
  std::vector<std::string> names;
  for (const std::string& given : hosts) {
    const std::string host = ParseHost(given);
    names.push_back((IsIpAddress(host) ? "IP:" : "DNS:") + host);
  }
  return Make("bowhead server",
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth"},
               {NID_subject_alt_name, fmt::format("{}", fmt::join(names, ","))}},
              &authority, lifetime);
}

TlsIdentity IssueClient(const TlsIdentity& authority, const std::string& name,
                        std::chrono::days lifetime) {
  if (name.empty() || name.size() > kCommonNameBytesMax) {
    throw UsageError("a client's name has from 1 to {} bytes", kCommonNameBytesMax);
  }
  return Make(name,
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "clientAuth"}},
              &authority, lifetime);
}

std::string CheckPeerCertificate(std::string_view certificate) {
  const Certificate read = ReadCertificate(certificate);
  EVP_PKEY* const key = X509_get0_pubkey(read.get());
  std::array<char, 64> curve{};
  EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr);
  const auto require = [](bool holds, std::string_view otherwise) {
    ERR_clear_error();
    if (!holds) throw UsageError("{}: use the one that `bowhead keygen` made", otherwise);
  };
  require(std::string_view(curve.data()) == SN_X9_62_prime256v1, "its key is not P-256");
  require(X509_self_signed(read.get(), 1) == 1, "it is damaged or not self-signed");
  require(X509_check_ca(read.get()) == 0, "it could issue other certificates");
  require(X509_check_host(read.get(), kPeerTlsName.data(), kPeerTlsName.size(), 0, nullptr) == 1,
          "it lacks the DNS name that peers ask for");
  return ToPem(read);
}

void CheckValidNow(std::string_view certificate) {
  const Certificate read = ReadCertificate(certificate);
  const ASN1_TIME* const start = X509_get0_notBefore(read.get());
  const ASN1_TIME* const end = X509_get0_notAfter(read.get());
  if (X509_cmp_timeframe(nullptr, start, end) != 0) {
    throw UsageError("the certificate is valid only from {} to {}: issue a new one",
                     Written([&](BIO* out) { return ASN1_TIME_print(out, start); }),
                     Written([&](BIO* out) { return ASN1_TIME_print(out, end); }));
  }
}

bool IsKeyOf(std::string_view certificate, std::string_view private_key) {
  const int matches =
      X509_check_private_key(ReadCertificate(certificate).get(), ReadKey(private_key).get());
  ERR_clear_error();
  return matches == 1;
}

std::string SubjectOf(std::string_view certificate) {
  const Certificate read = ReadCertificate(certificate);
  return Written([&](BIO* out) {
    return X509_NAME_print_ex(out, X509_get_subject_name(read.get()), 0, XN_FLAG_RFC2253) + 1;
  });
}

}  // namespace bowhead
