// What validators say to each other. proto/bowhead/v1/peer.proto describes each field.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "consensus/commit.h"
#include "consensus/signed.h"

namespace bowhead {

struct Report {
  CommitIndex commit_index;
  Digest commit_digest{};
  Round frontier;
  Round horizon;
  BlockRef tip;
  SignedPtr yours;  // null if none was seen
};

struct FetchRange {
  BlockRef from;
  Round to;
  std::vector<Round> known;
};

struct Fetch {
  uint64_t id = 0;
  std::vector<BlockRef> references;
  std::optional<FetchRange> range;
};

struct Fetched {
  uint64_t id = 0;
  std::vector<Parcel> parcels;
  std::optional<BlockRef> next;
};

struct CheckpointQuery {
  CommitIndex index;
};

struct Attestation {
  CommitIndex index;
  Digest digest{};

  auto operator<=>(const Attestation&) const = default;
};

struct CheckpointOffer {
  std::vector<Attestation> attestations;
  std::optional<Checkpoint> checkpoint;
};

// A Parcel on its own is a push of the sender's new block or skip.
using Message =
    std::variant<Parcel, Report, Fetch, Fetched, CheckpointQuery, CheckpointOffer, Evidence>;

// The messages that the store answers.
using Query = std::variant<Fetch, CheckpointQuery>;

// Answers to queries can be large, so they travel apart from the live stream.
inline bool IsBulk(const Message& message) {
  return std::holds_alternative<Fetched>(message) ||
         std::holds_alternative<CheckpointOffer>(message);
}

// The wire form, a bowhead.v1.PeerMessage. Payloads are shared, not copied.
Rope Encode(const Message& message);
// Checks the format, the limits, and every header and payload, but no signature. Payloads are
// slices of `bytes`. Throws InvalidInput.
Message Decode(const Chain& chain, const Bytes& bytes);
// Throws InvalidInput. A Replica takes only messages that have passed Decode and this.
void CheckSignatures(const Chain& chain, const Message& message);

}  // namespace bowhead
