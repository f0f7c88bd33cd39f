#include "node/catch_up.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace bowhead {
namespace {

// A smaller lag is left to the live streams and to Repair.
constexpr int64_t kLagRoundsMin = 16;
constexpr size_t kStretchesAtOnce = 8;
constexpr int kStretchesPerPeerMax = 2;
constexpr int kDoublingsMax = 5;

static_assert(kStretchesPerPeerMax + 1 <= limits::kQueriesPerPeerMax, "Repair needs one too");

// Whether the reply is at least half of the largest. Repeats, twins and blocks from outside the
// part that it covers do not count, as a peer could pad with them.
bool IsFull(const Fetched& reply, const BlockRef& from) {
  size_t bytes = 0;
  size_t blocks = 0;
  BlockRef least = from;
  for (const Parcel& parcel : reply.parcels) {
    const BlockRef& ref = parcel.message->top;
    if (ref < least || (reply.next && ref >= *reply.next)) continue;
    least = {ref.round, ref.author + 1};
    bytes += parcel.message->encoded.size() + parcel.payload.bytes.size();
    ++blocks;
  }
  return 2 * bytes >= limits::kReplyBytesMax || 2 * blocks >= limits::kReplyBlocksMax;
}

}  // namespace

CatchUp::CatchUp(const Chain& chain, const Dag& dag, Peers& peers)
    : chain_(chain),
      dag_(dag),
      peers_(peers),
      timeout_(chain.parameters().timeout),
      records_(chain.size()) {}

bool CatchUp::OnFetched(ValidatorId peer, Fetched& reply, Instant now) {
  const auto stretch = std::ranges::find_if(stretches_, [&](const Stretch& s) {
    return s.id != 0 && s.id == reply.id && s.peer == peer && !s.parcels;
  });
  if (stretch == stretches_.end()) return false;
  const bool short_of_end = reply.next && reply.next->round <= stretch->to;
  if (reply.parcels.empty() || (short_of_end && *reply.next <= stretch->from)) {
    Strike(*stretch, now);
    return false;
  }
  const bool full = IsFull(reply, stretch->from);
  // A trickle would keep the node waiting on this peer for ever.
  stretch->thin = short_of_end && !full;
  if (stretch->thin) Rest(peer, now);
  records_[peer].took = now - stretch->asked_at;
  stretch->parcels = std::move(reply.parcels);
  if (short_of_end) {
    if (full) span_ = std::max<int64_t>(1, 3 * (reply.next->round - stretch->from.round) / 4);
    const Stretch rest{.from = *reply.next,
                       .to = std::exchange(stretch->to, reply.next->round - 1)};
    stretches_.insert(stretch + 1, rest);
  } else if (!full && stretch->to - stretch->from.round + 1 >= span_) {
    span_ = std::min(2 * span_, limits::kRoundsAheadMax / 2);
  }
  return true;
}

std::optional<CatchUp::Delivery> CatchUp::TakeNext(Instant now) {
  while (!stretches_.empty()) {
    Stretch& first = stretches_.front();
    if (first.parcels) {
      first.delivered = true;
      return Delivery{first.peer, *std::exchange(first.parcels, std::nullopt)};
    }
    if (Frontier() < first.to) {
      if (first.delivered) Strike(first, now);
      break;
    }
    if (first.delivered && !first.thin) records_[first.peer].strikes /= 2;
    stretches_.pop_front();
  }
  return std::nullopt;
}

void CatchUp::Poll(Instant now, Effects& effects) {
  // Whoever has that frontier may since have crashed, but a quorum holds the round below it.
  const Round target = peers_.CommitteeRound() - 1;
  active_ = target - Frontier() > (active_ ? kLagRoundsMin / 2 : kLagRoundsMin);
  if (!active_) {
    stretches_.clear();
    return;
  }
  while (stretches_.size() < kStretchesAtOnce) {
    const Round first = (stretches_.empty() ? Frontier() : stretches_.back().to) + 1;
    if (first > target) break;
    stretches_.push_back({.from = StartOf(first), .to = std::min(target, first + (span_ - 1))});
  }
  for (size_t i = 0; i < stretches_.size(); ++i) {
    Stretch& stretch = stretches_[i];
    if (stretch.parcels) continue;
    if (stretch.id != 0 && now >= stretch.asked_at + PatienceWith(stretch.peer))
      Strike(stretch, now);
    if (stretch.id == 0 && i < kStretchesAtOnce) Assign(stretch, now, effects);
    if (stretch.id != 0) effects.WakeBy(stretch.asked_at + PatienceWith(stretch.peer));
  }
}

// Four times the quickest of the others, so that answering just in time earns a peer no more. A
// strike doubles it, and also puts the peer last.
Duration CatchUp::PatienceWith(ValidatorId peer) const {
  std::optional<Duration> quickest;
  for (const ValidatorId other : peers_.linked() - AuthorSet{peer}) {
    const Duration took = records_[other].took;
    if (took > Duration(0)) quickest = std::min(quickest.value_or(took), took);
  }
  const Duration patience = quickest ? std::max(4 * *quickest, timeout_ / 2) : timeout_;
  return patience * (1 << records_[peer].strikes);
}

void CatchUp::Rest(ValidatorId peer, Instant now) {
  Record& record = records_[peer];
  record.rests_until = now + timeout_ * (1 << record.strikes) / 4;
  record.strikes = std::min(record.strikes + 1, kDoublingsMax);
}

void CatchUp::Strike(Stretch& stretch, Instant now) {
  Rest(stretch.peer, now);
  stretch.id = 0;
  stretch.delivered = false;
}

void CatchUp::Assign(Stretch& stretch, Instant now, Effects& effects) {
  // An adopted checkpoint may have passed a part of it, which the peers have pruned.
  stretch.from = std::max(stretch.from, StartOf(dag_.lowest()));
  if (stretch.from.round > stretch.to) return;
  const auto load = [&](ValidatorId peer) {
    return std::ranges::count_if(
        stretches_, [&](const Stretch& s) { return s.id != 0 && s.peer == peer && !s.parcels; });
  };
  std::optional<std::tuple<int, int64_t, ValidatorId>> best;
  for (const ValidatorId peer : peers_.linked()) {
    if (peers_[peer].frontier < stretch.to || peers_[peer].horizon >= stretch.from.round) continue;
    if (now < records_[peer].rests_until) {
      effects.WakeBy(records_[peer].rests_until);
      continue;
    }
    const std::tuple rank(records_[peer].strikes, load(peer), peer);
    if (!best || rank < *best) best = rank;
  }
  // Waiting for a good peer to be free is quicker than trying a bad one.
  if (!best || std::get<int64_t>(*best) >= kStretchesPerPeerMax) return;
  stretch.peer = std::get<ValidatorId>(*best);
  stretch.asked_at = now;
  stretch.id = peers_.Ask(stretch.peer, {.range = FetchRange{stretch.from, stretch.to}}, effects);
}

}  // namespace bowhead
