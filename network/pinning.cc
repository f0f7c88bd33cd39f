#include "network/pinning.h"

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <utility>

#include "network/log.h"

namespace bowhead {
namespace {

namespace tls = grpc::experimental;

// The same certificate can be written in PEM in many ways. Empty if it is not one.
std::string ToDer(std::string_view pem) {
  const std::unique_ptr<BIO, int (*)(BIO*)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  unsigned char* data = nullptr;
  long size = 0;
  if (!input || PEM_bytes_read_bio(&data, &size, nullptr, PEM_STRING_X509, input.get(), nullptr,
                                   nullptr) != 1) {
    ERR_clear_error();
    return "";
  }
  std::string der(reinterpret_cast<const char*>(data), size);
  OPENSSL_free(data);
  return der;
}

// TLS has proved that the other end holds the certificate's key. This checks whose it is.
class MemberVerifier final : public tls::ExternalCertificateVerifier {
 public:
  explicit MemberVerifier(std::map<std::string, ValidatorId> members)
      : members_by_der_(std::move(members)) {}

  bool Verify(tls::TlsCustomVerificationCheckRequest* request, std::function<void(grpc::Status)>,
              grpc::Status* status) override {
    const grpc::string_ref pem = request->peer_cert();
    if (members_by_der_.contains(ToDer({pem.data(), pem.size()}))) return true;
    const grpc::string_ref name = request->common_name();
    log_.Warn(
        "unknown",
        fmt::format("refused a peer connection with an unknown certificate, issued to \"{}\"; "
                    "if it is a member's, check that both use the same committee file",
                    ForLog({name.data(), name.size()})));
    *status = {grpc::UNAUTHENTICATED, "unknown certificate"};
    return true;
  }
  void Cancel(tls::TlsCustomVerificationCheckRequest*) override {}

 private:
  std::map<std::string, ValidatorId> members_by_der_;
  LimitedLog log_;
};

}  // namespace

Pinning::Pinning(const Chain& chain, ValidatorId self, std::string private_key)
    : chain_(chain), self_(self), private_key_(std::move(private_key)) {
  for (const ValidatorId id : chain.everyone()) {
    std::string der = ToDer(chain.member(id).certificate);
    if (der.empty() || !members_by_der_.emplace(std::move(der), id).second) {
      throw UsageError("validator {} needs a certificate of its own, in PEM", id.value);
    }
  }
}

std::optional<ValidatorId> Pinning::Identify(std::string_view certificate_pem) const {
  const auto found = members_by_der_.find(ToDer(certificate_pem));
  if (found == members_by_der_.end()) return std::nullopt;
  return found->second;
}

std::shared_ptr<grpc::ServerCredentials> Pinning::ForAnyMember() const {
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::StaticDataCertificateProvider>(
      std::vector<tls::IdentityKeyCertPair>{{private_key_, chain_.member(self_).certificate}}));
  options.watch_identity_key_cert_pairs();
  options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_BUT_DONT_VERIFY);
  options.set_certificate_verifier(
      tls::ExternalCertificateVerifier::Create<MemberVerifier>(members_by_der_));
  return tls::TlsServerCredentials(options);
}

std::shared_ptr<grpc::ChannelCredentials> Pinning::ForDialling(ValidatorId peer) const {
  // The peer's own certificate is the only root, and it can issue no other.
  return grpc::SslCredentials({.pem_root_certs = chain_.member(peer).certificate,
                               .pem_private_key = private_key_,
                               .pem_cert_chain = chain_.member(self_).certificate});
}

}  // namespace bowhead
