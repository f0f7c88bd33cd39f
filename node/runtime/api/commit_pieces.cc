#include "node/runtime/api/commit_pieces.h"

#include <utility>

#include "bowhead/v1/ledger.pb.h"

namespace bowhead {
namespace {

// Removes from `rest`, and returns, as many whole transactions as fit in `room`.
Payload TakePrefix(Payload& rest, size_t room) {
  if (rest.bytes.size() <= room) return std::exchange(rest, {});
  const std::string_view all = rest.bytes.view();
  size_t size = 0;
  int64_t count = 0;
  for (std::string_view tail = all;; ++count) {
    TakeTransaction(tail);
    if (all.size() - tail.size() > room) break;
    size = all.size() - tail.size();
  }
  Payload prefix{rest.bytes.Slice(all.substr(0, size)), count};
  rest = {rest.bytes.Slice(all.substr(size)), rest.count - count};
  return prefix;
}

}  // namespace

// A payload is already encoded as the field `transactions`, and fields may come in any order.
std::vector<Rope> ToPieces(const Commit& commit) {
  static_assert(kPieceBytesMax >= 2 * limits::kTransactionBytesMax);
  v1::CommitPiece fields;
  fields.set_index(commit.index.value);
  fields.set_digest(std::string(ViewOf(commit.digest)));
  fields.set_timestamp_ms(commit.timestamp.time_since_epoch().count());

  std::vector<Rope> pieces(1);
  size_t room = kPieceBytesMax;
  int64_t position = 0;
  for (const DeliveredBlock& block : commit.blocks) {
    for (Payload rest = block.payload; rest.count > 0;) {
      Payload part = TakePrefix(rest, room);
      room -= part.bytes.size();
      position += part.count;
      pieces.back().push_back(std::move(part.bytes));
      if (rest.count == 0) break;
      pieces.back().emplace_back(fields.SerializeAsString());
      pieces.emplace_back();
      fields.set_first_position(position);
      room = kPieceBytesMax;
    }
  }
  fields.set_last(true);
  pieces.back().emplace_back(fields.SerializeAsString());
  return pieces;
}

}  // namespace bowhead
