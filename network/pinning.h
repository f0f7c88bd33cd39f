#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "consensus/chain.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace bowhead {

// Mutual TLS between the members of a committee. A peer is known by the bytes of its certificate,
// never by a name in it or by who issued it.
class Pinning {
 public:
  Pinning(const Chain& chain, ValidatorId self, std::string private_key);

  std::optional<ValidatorId> Identify(std::string_view certificate_pem) const;
  // Each fails the handshake of any other certificate.
  std::shared_ptr<grpc::ServerCredentials> ForAnyMember() const;
  std::shared_ptr<grpc::ChannelCredentials> ForDialling(ValidatorId peer) const;

 private:
  const Chain& chain_;
  ValidatorId self_;
  std::string private_key_;
  std::map<std::string, ValidatorId> members_by_der_;
};

}  // namespace bowhead
