#include "consensus/signed.h"

#include <utility>

#include "consensus/codec.h"

namespace bowhead {
namespace {

template <typename Proto, typename Header>
SignedPtr Sign(const Chain& chain, Header header, const Signer& sign) {
  Proto proto;
  ToProto(header, &proto);
  Signed message = Assemble(chain, std::move(header), proto.SerializeAsString());
  message.signature = sign(message.digest);
  return std::make_shared<const Signed>(std::move(message));
}

// Round 0 is never sent, so a reference to it is checked here and not on admission.
void CheckGenesis(const Chain& chain, const BlockRef& ref) {
  if (ref.round == Round(0) && ref != chain.Genesis(ref.author)) {
    throw InvalidInput("it refers to a round 0 that is not this chain's");
  }
}

void CheckBlock(const Chain& chain, const BlockHeader& block) {
  AuthorSet authors;
  const auto add = [&](const BlockRef& ref) {
    if (authors.Contains(ref.author)) {
      throw InvalidInput("it refers to validator {} twice", ref.author.value);
    }
    authors.Insert(ref.author);
    CheckGenesis(chain, ref);
  };
  for (const BlockRef& parent : block.parents) {
    if (parent.round + 1 != block.round) {
      throw InvalidInput("it has a parent in round {}", parent.round.value);
    }
    add(parent);
  }
  if (authors.Weight() < chain.rule().quorum) {
    throw InvalidInput("it has {} parents, and needs {}", authors.Weight(), chain.rule().quorum);
  }
  if (!authors.Contains(block.author)) throw InvalidInput("its author's block is not a parent");
  for (const BlockRef& late : block.late) {
    if (late.round >= block.round) {
      throw InvalidInput("it has a late reference to round {}", late.round.value);
    }
    add(late);
  }
}

void CheckSkip(const Chain& chain, const SkipHeader& skip) {
  if (skip.target.round <= skip.anchor.round) {
    throw InvalidInput("its target is not above its anchor");
  }
  if (skip.target.author == skip.anchor.author) throw InvalidInput("its target is its author's");
  CheckGenesis(chain, skip.anchor);
}

}  // namespace

BlockRef Signed::At(Round round) const {
  if (skip() == nullptr) return top;
  // Not a hash of the contents, so a receiver need derive only the rounds above its floor.
  return {round, author(), Hasher("bowhead/fill").Add(digest).Add(round.value).Finish()};
}

std::string Signed::Name() const {
  return fmt::format("validator {}'s {} round {}", author().value,
                     skip() != nullptr ? "skip to" : "block of", top.round.value);
}

bool Conflict(const Signed& one, const Signed& other) {
  return one.author() == other.author() && one.digest != other.digest &&
         one.first_round() <= other.top.round && other.first_round() <= one.top.round;
}

Signed Assemble(const Chain& chain, std::variant<BlockHeader, SkipHeader> header,
                std::string encoded) {
  Signed message{.header = std::move(header), .encoded = std::move(encoded)};
  const BlockHeader* block = message.block();
  Hasher hasher(block != nullptr ? "bowhead/block" : "bowhead/skip");
  message.digest = hasher.Add(chain.id()).Add(message.encoded).Finish();
  if (block != nullptr) {
    message.top = {block->round, block->author, message.digest};
  } else {
    message.top.author = message.skip()->anchor.author;
    message.top = message.At(message.skip()->target.round);
  }
  return message;
}

size_t HeaderBytesMax(const Chain& chain) {
  constexpr size_t kFixedBytes = 128;
  constexpr size_t kReferenceBytes = 48;
  return kFixedBytes + kReferenceBytes * chain.size();
}

Parcel SignBlock(const Chain& chain, BlockHeader header, Payload payload, const Signer& sign) {
  header.payload_digest = PayloadDigest(payload);
  return {Sign<v1::BlockHeader>(chain, std::move(header), sign), std::move(payload)};
}

Parcel SignSkip(const Chain& chain, const SkipHeader& header, const Signer& sign) {
  return {.message = Sign<v1::SkipHeader>(chain, header, sign)};
}

void CheckHeader(const Chain& chain, const Signed& message) {
  try {
    if (const BlockHeader* block = message.block()) {
      CheckBlock(chain, *block);
    } else {
      CheckSkip(chain, *message.skip());
    }
  } catch (const InvalidInput& error) {
    throw InvalidInput("{} is invalid: {}", message.Name(), error.what());
  }
}

void CheckSignature(const Chain& chain, const Signed& message) {
  if (!IsSignedBy(chain.member(message.author()).public_key, message.digest, message.signature)) {
    throw InvalidInput("{} has a wrong signature", message.Name());
  }
}

void CheckPayload(const Parcel& parcel) {
  const BlockHeader* block = parcel.message->block();
  const bool matches = block != nullptr ? block->payload_digest == PayloadDigest(parcel.payload)
                                        : parcel.payload.bytes.empty();
  if (!matches) throw InvalidInput("{} comes with a wrong payload", parcel.message->Name());
}

}  // namespace bowhead
