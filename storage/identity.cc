#include "storage/identity.h"

#include <google/protobuf/text_format.h>

#include "base/bytes.h"
#include "bowhead/v1/storage.pb.h"

namespace bowhead {
namespace {

using google::protobuf::TextFormat;

std::string Print(const PublicKey& owner, std::string_view chain_id) {
  v1::StoreIdentity identity;
  identity.set_format(kStoreFormat);
  identity.set_chain_id(ToHex(chain_id));
  identity.set_owner(ToHex(ViewOf(owner)));
  std::string text;
  TextFormat::PrintToString(identity, &text);
  return text;
}

}  // namespace

std::string IdentityOf(const PublicKey& owner) { return Print(owner, {}); }

std::string IdentityOf(const Chain& chain, ValidatorId owner) {
  return Print(chain.member(owner).public_key, ViewOf(chain.id()));
}

bool CheckIdentity(std::string_view identity, std::string_view name, const Chain& chain,
                   ValidatorId owner) {
  v1::StoreIdentity found;
  TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  if (!parser.ParseFromString(std::string(identity), &found) || found.format() == 0) {
    throw UsageError("{} has an unreadable identity; move it aside to refill it from the peers",
                     name);
  }
  if (found.format() != kStoreFormat) {
    throw UsageError(
        "{} has format {}, and this version reads format {}; run the version that "
        "wrote it, or move it aside to refill it from the peers",
        name, found.format(), kStoreFormat);
  }
  const std::string chain_id = ToHex(ViewOf(chain.id()));
  if (!found.chain_id().empty() && found.chain_id() != chain_id) {
    throw UsageError(
        "{} belongs to another chain ({:.16}, not {:.16}); use the committee file "
        "that it was started with, or another data folder",
        name, found.chain_id(), chain_id);
  }
  const std::string key = ToHex(ViewOf(chain.member(owner).public_key));
  if (found.owner() != key) {
    throw UsageError(
        "{} belongs to another key ({:.16}, not validator {}'s {:.16}); use the key "
        "that it was made for, or another data folder",
        name, found.owner(), owner.value, key);
  }
  return !found.chain_id().empty();
}

}  // namespace bowhead
