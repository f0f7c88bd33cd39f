#include "storage/answer.h"

#include <algorithm>
#include <set>

namespace bowhead {
namespace {

// The blocks chosen for one reply. Their payloads are read only once the choice is made.
class Selection {
 public:
  // All the blocks that one skip message fills share that message, which goes once.
  void Add(rows::Block block) {
    if (!digests_.insert(block.message->digest).second) return;
    bytes_ += block.message->encoded.size() + sizeof(Signature) + block.payload_bytes;
    blocks_.push_back(std::move(block));
  }

  bool full() const {
    return bytes_ > limits::kReplyBytesMax || blocks_.size() >= limits::kReplyBlocksMax;
  }
  const std::vector<rows::Block>& blocks() const { return blocks_; }

 private:
  std::vector<rows::Block> blocks_;
  std::set<Digest> digests_;
  uint64_t bytes_ = 0;
};

bool IsKnown(const FetchRange& range, const BlockRef& ref) {
  return ref.author.value < std::ssize(range.known) && ref.round <= range.known[ref.author.value];
}

}  // namespace

Fetched AnswerFetch(const Reader& reader, Round horizon, const Fetch& fetch) {
  Fetched reply{.id = fetch.id};
  Selection selection;
  for (const BlockRef& ref : fetch.references) {
    if (selection.full()) break;
    if (std::optional<rows::Block> block = reader.FindBlock(ref)) selection.Add(*std::move(block));
  }
  if (const std::optional<FetchRange>& range = fetch.range) {
    size_t rows_scanned = 0;
    const auto visit = [&](const BlockRef& ref, std::string_view row) {
      if (selection.full() || ++rows_scanned > kReplyRowsMax) {
        reply.next = ref;
        return false;
      }
      if (!IsKnown(*range, ref)) selection.Add(rows::DecodeBlock(reader.chain(), ref, row));
      return true;
    };
    reader.ScanBlocks(std::max(range->from, StartOf(horizon + 1)), range->to, visit);
  }
  for (const rows::Block& block : selection.blocks()) {
    if (std::optional<Parcel> parcel = reader.WithPayload(block)) {
      reply.parcels.push_back(*std::move(parcel));
    }
  }
  return reply;
}

CheckpointOffer OfferCheckpoints(const Reader& reader, const CheckpointQuery& query) {
  CheckpointOffer offer{.checkpoint = reader.FindCheckpoint(query.index)};
  for (const rows::Milestone& milestone : reader.RecentMilestones()) {
    offer.attestations.push_back({milestone.index, milestone.digest});
  }
  return offer;
}

}  // namespace bowhead
