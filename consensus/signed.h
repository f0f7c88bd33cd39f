// The two things that a validator signs: a block, and a skip message.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "consensus/chain.h"
#include "consensus/payload.h"
#include "consensus/reference.h"

namespace bowhead {

struct BlockHeader {
  Round round;
  ValidatorId author;
  WallTime timestamp;
  std::vector<BlockRef> parents;
  // Older blocks of authors that have no parent here. They count for delivery, never for a rule.
  std::vector<BlockRef> late;
  Digest payload_digest{};
};

// Safe Skip: stands for one empty block by the anchor's author in each round above the anchor's,
// up to and including the target's.
struct SkipHeader {
  BlockRef anchor;
  BlockRef target;
};

struct Signed {
  std::variant<BlockHeader, SkipHeader> header;
  // The header as its author encoded it, and the digest of that, which the signature covers.
  std::string encoded;
  Digest digest{};
  Signature signature{};
  // The block itself, or the last block that the skip fills.
  BlockRef top;

  const BlockHeader* block() const { return std::get_if<BlockHeader>(&header); }
  const SkipHeader* skip() const { return std::get_if<SkipHeader>(&header); }
  ValidatorId author() const { return top.author; }
  // The message claims the rounds from this one to `top.round`.
  Round first_round() const { return skip() != nullptr ? skip()->anchor.round + 1 : top.round; }
  // The block that it stands for in one of those rounds.
  BlockRef At(Round round) const;
  // For messages to the operator.
  std::string Name() const;
};
using SignedPtr = std::shared_ptr<const Signed>;

// A signed message with its payload, which is empty for a skip.
struct Parcel {
  SignedPtr message;
  Payload payload;
};

// Proof of equivocation, if Conflict() holds for the two.
struct Evidence {
  SignedPtr first;
  SignedPtr second;
};
// Whether two different messages by one author claim a common round.
bool Conflict(const Signed& one, const Signed& other);

using Signer = std::function<Signature(const Digest&)>;

// Derives the digest and `top`. `encoded` must be an encoding of `header`.
Signed Assemble(const Chain& chain, std::variant<BlockHeader, SkipHeader> header,
                std::string encoded);
// The most bytes that a header takes in a committee of this size.
size_t HeaderBytesMax(const Chain& chain);

// Neither checks what it signs. The first hashes the payload, and sets `payload_digest`.
Parcel SignBlock(const Chain& chain, BlockHeader header, Payload payload, const Signer& sign);
Parcel SignSkip(const Chain& chain, const SkipHeader& header, const Signer& sign);

// Each throws InvalidInput with the cause.
// The validity rules that need no other block.
void CheckHeader(const Chain& chain, const Signed& message);
void CheckSignature(const Chain& chain, const Signed& message);
// That the payload is the one that the header names.
void CheckPayload(const Parcel& parcel);

}  // namespace bowhead
