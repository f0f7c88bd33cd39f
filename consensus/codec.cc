#include "consensus/codec.h"

#include <utility>

namespace bowhead {
namespace {

using bowhead::FromProto;
using bowhead::ToProto;
using References = google::protobuf::RepeatedPtrField<v1::Reference>;

void ToProto(const std::vector<BlockRef>& refs, References* out) {
  out->Reserve(static_cast<int>(refs.size()));
  for (const BlockRef& ref : refs) ToProto(ref, out->Add());
}

std::vector<BlockRef> FromProto(const Chain& chain, const References& in) {
  std::vector<BlockRef> refs;
  refs.reserve(in.size());
  for (const v1::Reference& ref : in) refs.push_back(FromProto(chain, ref));
  return refs;
}

int Below(uint32_t number, int limit, std::string_view what) {
  if (number >= static_cast<uint32_t>(limit)) {
    throw InvalidInput("{} is {}, but must be below {}", what, number, limit);
  }
  return static_cast<int>(number);
}

ValidatorId ValidatorFrom(const Chain& chain, uint32_t number) {
  return ValidatorId(Below(number, chain.size(), "a validator's id"));
}

WallTime TimeFrom(uint64_t milliseconds) {
  // No block is refused for its timestamp.
  return WallTime(std::chrono::milliseconds(std::min<uint64_t>(milliseconds, limits::kOrdinalMax)));
}

uint64_t MillisecondsOf(WallTime time) {
  return std::max<int64_t>(0, time.time_since_epoch().count());
}

// The message is kept from call to call, which saves allocating each reference anew.
template <typename Proto>
const Proto& ParseHeader(const Chain& chain, const std::string& bytes) {
  thread_local Proto proto;
  if (bytes.size() > HeaderBytesMax(chain)) {
    throw InvalidInput("a header has {} bytes, and the limit is {}", bytes.size(),
                       HeaderBytesMax(chain));
  }
  if (!proto.ParseFromString(bytes)) throw InvalidInput("a header does not parse");
  return proto;
}

Signed BlockFrom(const Chain& chain, const std::string& bytes) {
  const auto& in = ParseHeader<v1::BlockHeader>(chain, bytes);
  BlockHeader header{
      .round = Round(CheckedOrdinal(in.round(), "a block's round")),
      .author = ValidatorFrom(chain, in.author()),
      .timestamp = TimeFrom(in.timestamp_ms()),
      .parents = FromProto(chain, in.parents()),
      .late = FromProto(chain, in.late()),
      .payload_digest = ArrayFrom<Digest>(in.payload_digest(), "a payload digest"),
  };
  return Assemble(chain, std::move(header), bytes);
}

Signed SkipFrom(const Chain& chain, const std::string& bytes) {
  const auto& in = ParseHeader<v1::SkipHeader>(chain, bytes);
  return Assemble(chain, SkipHeader{FromProto(chain, in.anchor()), FromProto(chain, in.target())},
                  bytes);
}

void ToProto(const Schedule& schedule, v1::Schedule* out) {
  for (const ValidatorId id : schedule.order) out->add_order(id.value);
  out->set_leaders(schedule.leaders);
  out->set_backoff(schedule.backoff);
  out->set_start(schedule.start.value);
}

Schedule FromProto(const Chain& chain, const v1::Schedule& in) {
  Schedule schedule{.leaders = Below(in.leaders(), in.order_size() + 1, "the leader count"),
                    .backoff = Below(in.backoff(), limits::kValidatorsMax, "the back-off"),
                    .start = Round(CheckedOrdinal(in.start(), "a schedule's start"))};
  for (const uint32_t id : in.order()) schedule.order.push_back(ValidatorFrom(chain, id));
  if (schedule.leaders == 0) throw InvalidInput("a schedule has no leaders");
  if (schedule.Rotation().Weight() != in.order_size()) {
    throw InvalidInput("a schedule names a validator twice");
  }
  return schedule;
}

}  // namespace

int64_t CheckedOrdinal(uint64_t number, std::string_view what) {
  if (number > limits::kOrdinalMax) {
    throw InvalidInput("{} is {}, and the limit is {}", what, number, limits::kOrdinalMax);
  }
  return static_cast<int64_t>(number);
}

void ToProto(const BlockRef& ref, v1::Reference* out) {
  out->set_round(ref.round.value);
  out->set_author(ref.author.value);
  out->set_digest(ref.digest.data(), ref.digest.size());
}

BlockRef FromProto(const Chain& chain, const v1::Reference& in) {
  return {Round(CheckedOrdinal(in.round(), "a reference's round")),
          ValidatorFrom(chain, in.author()), ArrayFrom<Digest>(in.digest(), "a block digest")};
}

void ToProto(const BlockHeader& header, v1::BlockHeader* out) {
  out->set_round(header.round.value);
  out->set_author(header.author.value);
  out->set_timestamp_ms(MillisecondsOf(header.timestamp));
  ToProto(header.parents, out->mutable_parents());
  ToProto(header.late, out->mutable_late());
  out->set_payload_digest(header.payload_digest.data(), header.payload_digest.size());
}

void ToProto(const SkipHeader& header, v1::SkipHeader* out) {
  ToProto(header.anchor, out->mutable_anchor());
  ToProto(header.target, out->mutable_target());
}

void ToProto(const Signed& message, v1::Signed* out) {
  *(message.block() != nullptr ? out->mutable_block() : out->mutable_skip()) = message.encoded;
  out->set_signature(message.signature.data(), message.signature.size());
}

SignedPtr FromProto(const Chain& chain, const v1::Signed& in) {
  if (in.header_case() == v1::Signed::HEADER_NOT_SET) {
    throw InvalidInput("a signed message has no header");
  }
  Signed message = in.has_block() ? BlockFrom(chain, in.block()) : SkipFrom(chain, in.skip());
  message.signature = ArrayFrom<Signature>(in.signature(), "a signature");
  CheckHeader(chain, message);
  return std::make_shared<const Signed>(std::move(message));
}

void ToProto(const Evidence& evidence, v1::Evidence* out) {
  ToProto(*evidence.first, out->mutable_first());
  ToProto(*evidence.second, out->mutable_second());
}

Evidence FromProto(const Chain& chain, const v1::Evidence& in) {
  Evidence evidence{FromProto(chain, in.first()), FromProto(chain, in.second())};
  if (!Conflict(*evidence.first, *evidence.second)) {
    throw InvalidInput("the evidence proves nothing: {} and {} do not conflict",
                       evidence.first->Name(), evidence.second->Name());
  }
  return evidence;
}

void ToProto(const CommitterState& state, v1::CommitterState* out) {
  out->set_index(state.index.value);
  out->set_digest(state.digest.data(), state.digest.size());
  out->set_timestamp_ms(MillisecondsOf(state.timestamp));
  out->set_floor(state.floor.value);
  ToProto(state.leader, out->mutable_leader());
  out->set_position(state.position);
  ToProto(state.schedule, out->mutable_schedule());
  if (state.next_schedule) ToProto(*state.next_schedule, out->mutable_next_schedule());
}

CommitterState FromProto(const Chain& chain, const v1::CommitterState& in) {
  CommitterState state{
      .index = CommitIndex(CheckedOrdinal(in.index(), "a commit index")),
      .digest = ArrayFrom<Digest>(in.digest(), "a commit digest"),
      .timestamp = TimeFrom(in.timestamp_ms()),
      .floor = Round(CheckedOrdinal(in.floor(), "the floor")),
      .leader = FromProto(chain, in.leader()),
      .schedule = FromProto(chain, in.schedule()),
  };
  state.position = Below(in.position(), state.schedule.leaders, "the slot's position");
  if (in.has_next_schedule()) state.next_schedule = FromProto(chain, in.next_schedule());
  if (state.floor != FloorUnder(chain, state.leader.round)) {
    throw InvalidInput("the floor does not follow from the last leader");
  }
  if (state.leader.round == Round(0) && state.position + 1 != state.schedule.leaders) {
    throw InvalidInput("the next slot lies in round 0");
  }
  return state;
}

void ToProto(const Checkpoint& checkpoint, v1::Checkpoint* out) {
  ToProto(checkpoint.state, out->mutable_state());
  ToProto(checkpoint.delivered, out->mutable_delivered());
}

Checkpoint FromProto(const Chain& chain, const v1::Checkpoint& in) {
  return {FromProto(chain, in.state()), FromProto(chain, in.delivered())};
}

}  // namespace bowhead
