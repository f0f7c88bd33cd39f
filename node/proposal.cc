#include "node/proposal.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

Payload Join(const std::vector<Payload>& requests) {
  Rope pieces;
  int64_t count = 0;
  for (const Payload& request : requests) {
    pieces.push_back(request.bytes);
    count += request.count;
  }
  return {Flatten(pieces), count};
}

std::vector<Parcel> Sign(const Chain& chain, const Signer& sign, const Proposal& proposal) {
  if (const auto* target = std::get_if<BlockRef>(&proposal.next)) {
    return {SignSkip(chain, {.anchor = proposal.tip, .target = *target}, sign)};
  }
  std::vector<Parcel> parcels;
  BlockRef tip = proposal.tip;
  for (const Draft& draft : std::get<std::vector<Draft>>(proposal.next)) {
    BlockHeader header{.round = tip.round + 1,
                       .author = tip.author,
                       .timestamp = draft.timestamp,
                       .parents = draft.parents,
                       .late = draft.late};
    header.parents.insert(std::ranges::lower_bound(header.parents, tip), tip);
    parcels.push_back(SignBlock(chain, std::move(header), Join(draft.requests), sign));
    tip = parcels.back().message->top;
  }
  return parcels;
}

}  // namespace

std::vector<Parcel> Persist(Store& store, const Chain& chain, const Signer& sign,
                            std::vector<Batch> batches, const std::optional<Proposal>& proposal) {
  std::vector<Parcel> own;
  if (proposal) {
    own = Sign(chain, sign, *proposal);
    Batch& batch = batches.emplace_back();
    for (const Parcel& parcel : own) batch.blocks.push_back({parcel.message->top, parcel});
    batch.newest = {own.back().message};
  }
  store.Write(batches, /*sync=*/proposal.has_value());
  return own;
}

}  // namespace bowhead
