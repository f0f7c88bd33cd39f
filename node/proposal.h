// A Replica holds no key. It describes what to sign, and its driver hashes, signs and syncs that
// off the core's thread, with Persist. So nothing own exists for the core before it is durable.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "consensus/signed.h"
#include "storage/store.h"

namespace bowhead {

// An own block, less its own parent.
struct Draft {
  WallTime timestamp;
  std::vector<BlockRef> parents;
  std::vector<BlockRef> late;
  std::vector<Payload> requests;
};

struct Proposal {
  // The newest own block.
  BlockRef tip;
  // Blocks for the rounds that follow it, or the target of a skip.
  std::variant<std::vector<Draft>, BlockRef> next;
};

// Signs the proposal, if there is one, and writes it after `batches`, with one sync. Returns the
// signed messages, for Replica::OnDurable. Without a proposal it only writes.
std::vector<Parcel> Persist(Store& store, const Chain& chain, const Signer& sign,
                            std::vector<Batch> batches, const std::optional<Proposal>& proposal);

}  // namespace bowhead
