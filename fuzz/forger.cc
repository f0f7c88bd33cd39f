#include "fuzz/forger.h"

#include <algorithm>
#include <utility>

#include "consensus/dag.h"

namespace bowhead {
namespace {

Signature Blank(const Digest& /*digest*/) { return {}; }

}  // namespace

int64_t Forger::Near(int64_t usual) {
  const std::array<int64_t, 12> others{usual + 1,
                                       usual - 1,
                                       usual + 2,
                                       usual - 2,
                                       usual - 4,
                                       usual - 8,
                                       usual + 20,
                                       usual + limits::kRoundsAheadMax,
                                       0,
                                       1,
                                       limits::kOrdinalMax - 1,
                                       limits::kOrdinalMax};
  const size_t choice = dice_.Below(64);
  const size_t first = 64 - others.size();
  return std::clamp<int64_t>(choice < first ? usual : others[choice - first], 0,
                             limits::kOrdinalMax);
}

// A block that the model holds, one that only the faulty member knows, or an invented one.
BlockRef Forger::Pick(Round round, ValidatorId author) {
  if (round <= Round(0)) return chain_.Genesis(author);
  std::vector<BlockRef> refs;
  for (const Vertex* block = dag().layer(round).Of(author); block != nullptr; block = block->twin) {
    refs.push_back(block->ref);
  }
  for (const Parcel& parcel : signed_) {
    const Signed& own = *parcel.message;
    if (own.author() == author && own.first_round() <= round && round <= own.top.round) {
      refs.push_back(own.At(round));
    }
  }
  const size_t choice = dice_.Below(32);
  return refs.empty() || choice == 31 ? BlockRef{round, author} : refs[choice % refs.size()];
}

BlockRef Forger::PickAny() {
  const Round round(Near(dag().highest().value - dice_.Below(4)));
  return Pick(round, ValidatorId(dice_.Below(chain_.size())));
}

Parcel Forger::Keep(Parcel parcel) { return signed_.emplace_back(std::move(parcel)); }

Parcel Forger::Block(ValidatorId model) {
  model_ = model;
  const ValidatorId self = cluster_.faulty();
  const Round below(
      Near(std::min(dag().NewestRound(self), dag().Frontier(chain_.rule().quorum)).value));
  BlockHeader header{.round = below + 1,
                     .author = self,
                     .timestamp = WallTime(std::chrono::milliseconds(Near(std::ssize(signed_))))};
  const int left_out = dice_.Below(2 * chain_.size()) - chain_.size();
  for (const ValidatorId id : chain_.everyone()) {
    const bool known = dag().layer(below).Of(id) != nullptr || below < dag().lowest();
    if (id == self || (id.value != left_out && (known || dice_.Rarely(2)))) {
      header.parents.push_back(Pick(below, id));
    } else if (dice_.Rarely(2)) {
      header.late.push_back(Pick(Round(Near(below.value - 1)), id));
    }
  }
  return Keep(SignBlock(chain_, std::move(header), Pack({std::to_string(signed_.size())}), Blank));
}

Parcel Forger::Skip() {
  const ValidatorId self = cluster_.faulty();
  const BlockRef anchor = Pick(Round(Near(dag().NewestRound(self).value)), self);
  return Keep(SignSkip(chain_, {anchor, PickAny()}, Blank));
}

// Its own, or a true message of a correct validator: their keys are all that it lacks.
Parcel Forger::AnySigned() {
  if (dice_.Rarely(2)) {
    const Message reply = cluster_.store(model_).Answer(Fetch{.references = {PickAny()}});
    const std::vector<Parcel>& parcels = std::get<Fetched>(reply).parcels;
    if (!parcels.empty()) return parcels.front();
  }
  if (signed_.empty()) return Block(model_);
  return signed_.rbegin()[dice_.Below(signed_.size())];
}

Report Forger::MakeReport() {
  const ReplicaStatus status = cluster_.replica(model_).Status();
  return {.commit_index = CommitIndex(Near(status.state.index.value)),
          .commit_digest = dice_.Rarely(4) ? Digest() : status.state.digest,
          .frontier = Round(Near(status.committee_round.value)),
          .horizon = Round(Near(status.extent.horizon.value)),
          .tip = dice_.Rarely(4) ? PickAny() : AnySigned().message->top,
          .yours = dice_.Rarely(2) ? AnySigned().message : nullptr};
}

Fetch Forger::MakeFetch() {
  Fetch fetch{.references = {PickAny(), PickAny()}};
  if (dice_.Rarely(2)) return fetch;
  const BlockRef from = PickAny();
  fetch.range = {from, Round(Near(from.round.value + 3))};
  if (dice_.Rarely(2)) return fetch;
  for (int i = 0; i < chain_.size(); ++i) fetch.range->known.emplace_back(Near(from.round.value));
  return fetch;
}

// The true answer to the last request, with some parts changed.
Fetched Forger::MakeReply() {
  const Fetch& asked = cluster_.asked(model_);
  const ValidatorId source(dice_.Below(chain_.size() - 1));
  auto reply = std::get<Fetched>(cluster_.store(source).Answer(asked));
  if (dice_.Rarely(4)) reply.parcels.resize(reply.parcels.size() / 2);
  for (const Parcel& parcel : signed_) {
    const auto fills = [&](const BlockRef& ref) { return parcel.message->At(ref.round) == ref; };
    if (std::ranges::any_of(asked.references, fills)) reply.parcels.push_back(parcel);
  }
  for (int count = dice_.Below(4); count > 0; --count) reply.parcels.push_back(AnySigned());
  if (dice_.Rarely(4)) std::ranges::reverse(reply.parcels);
  if (dice_.Rarely(4)) reply.next = PickAny();
  return reply;
}

CheckpointOffer Forger::MakeOffer() {
  Checkpoint checkpoint{cluster_.replica(model_).Status().state, dag().Delivered()};
  checkpoint.state.index = CommitIndex(Near(checkpoint.state.index.value));
  auto offer = std::get<CheckpointOffer>(
      cluster_.store(model_).Answer(CheckpointQuery{checkpoint.state.index}));
  if (dice_.Rarely(2)) return offer;
  return {{{checkpoint.state.index, CheckpointDigest(checkpoint)}}, checkpoint};
}

Message Forger::Forge(ValidatorId model) {
  model_ = model;
  switch (dice_.Below(10)) {
    case 0:
      return Block(model);
    case 1:
      return Skip();
    case 2:
      return AnySigned();
    case 3:
      return MakeReport();
    case 4:
      return MakeFetch();
    case 5:
      return CheckpointQuery{CommitIndex(Near(cluster_.commits()))};
    case 6:
      return MakeOffer();
    case 7:
      return Evidence{AnySigned().message, AnySigned().message};
    default:
      return MakeReply();
  }
}

}  // namespace bowhead
