#include "storage/rows.h"

#include "bowhead/v1/storage.pb.h"
#include "consensus/codec.h"
#include "storage/damage.h"

namespace bowhead::rows {
namespace {

Bytes Serialize(const google::protobuf::MessageLite& row) { return Bytes(row.SerializeAsString()); }

template <typename Proto, typename Value>
Bytes SerializeAs(const Value& value) {
  Proto row;
  ToProto(value, &row);
  return Serialize(row);
}

std::string Name(std::string_view name) { return std::string(name); }
std::string Name(std::pair<const char*, CommitIndex> row) {
  return fmt::format("{} {}", row.first, row.second.value);
}
using rows::Name;

// Parses the row and converts it. Its name is spelled out only if that fails.
template <typename Proto>
auto Decode(std::string_view bytes, const auto& what, const auto& convert) {
  try {
    Proto row;
    if (!row.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      throw InvalidInput("it does not parse");
    }
    return convert(row);
  } catch (const InvalidInput& error) {
    throw StoreDamage(fmt::format("{} is unreadable: {}", Name(what), error.what()));
  }
}

template <typename Proto>
auto DecodeAs(const Chain& chain, std::string_view bytes, const auto& what) {
  return Decode<Proto>(bytes, what, [&](const Proto& row) { return FromProto(chain, row); });
}

void Fill(const Milestone& milestone, v1::Milestone* row) {
  row->set_index(milestone.index.value);
  row->set_floor(milestone.floor.value);
  row->set_digest(std::string(ViewOf(milestone.digest)));
  row->set_bytes_below(milestone.bytes_below);
}

Milestone MilestoneIn(const v1::Milestone& row) {
  return {.index = CommitIndex(CheckedOrdinal(row.index(), "its index")),
          .floor = Round(CheckedOrdinal(row.floor(), "its floor")),
          .digest = ArrayFrom<Digest>(row.digest(), "its digest"),
          .bytes_below = row.bytes_below()};
}

}  // namespace

Bytes Encode(const Progress& progress) {
  v1::StoreProgress row;
  row.set_horizon(progress.extent.horizon.value);
  row.set_first_commit(progress.extent.first_commit.value);
  row.set_bytes_written(progress.bytes_written);
  row.set_bytes_pruned(progress.bytes_pruned);
  row.set_suspect(progress.suspect);
  return Serialize(row);
}

Progress DecodeProgress(std::string_view row) {
  return Decode<v1::StoreProgress>(row, "the progress row", [](const v1::StoreProgress& in) {
    return Progress{.extent = {Round(CheckedOrdinal(in.horizon(), "its horizon")),
                               CommitIndex(CheckedOrdinal(in.first_commit(), "its first commit"))},
                    .bytes_written = in.bytes_written(),
                    .bytes_pruned = in.bytes_pruned(),
                    .suspect = in.suspect()};
  });
}

Bytes Encode(const Milestone& milestone) {
  v1::Milestone row;
  Fill(milestone, &row);
  return Serialize(row);
}

Milestone DecodeMilestone(std::string_view row) {
  return Decode<v1::Milestone>(row, "a milestone", MilestoneIn);
}

Bytes Encode(const std::vector<Milestone>& milestones) {
  v1::Milestones row;
  for (const Milestone& milestone : milestones) Fill(milestone, row.add_milestones());
  return Serialize(row);
}

std::vector<Milestone> DecodeMilestones(std::string_view row) {
  return Decode<v1::Milestones>(row, "the list of milestones", [](const v1::Milestones& in) {
    std::vector<Milestone> milestones;
    for (const v1::Milestone& each : in.milestones()) milestones.push_back(MilestoneIn(each));
    return milestones;
  });
}

Bytes Encode(const Parcel& parcel) {
  v1::BlockRow row;
  ToProto(*parcel.message, row.mutable_message());
  row.set_payload_bytes(parcel.payload.bytes.size());
  row.set_transactions(parcel.payload.count);
  return Serialize(row);
}

Block DecodeBlock(const Chain& chain, const BlockRef& ref, std::string_view row) {
  return Decode<v1::BlockRow>(row, ref, [&](const v1::BlockRow& in) {
    SignedPtr message = FromProto(chain, in.message());
    if (ref.round < message->first_round() || ref.round > message->top.round ||
        message->At(ref.round) != ref) {
      throw InvalidInput("its header has another digest");
    }
    return Block{ref, std::move(message), in.payload_bytes(),
                 CheckedOrdinal(in.transactions(), "its count")};
  });
}

uint64_t DecodePayloadBytes(const BlockRef& ref, std::string_view row) {
  return Decode<v1::BlockRow>(row, ref, [](const v1::BlockRow& in) { return in.payload_bytes(); });
}

Bytes Encode(const Commit& commit) {
  v1::CommitRow row;
  row.set_digest(std::string(ViewOf(commit.digest)));
  row.set_timestamp_ms(commit.timestamp.time_since_epoch().count());
  row.set_floor(commit.floor.value);
  ToProto(commit.leader, row.mutable_leader());
  for (const DeliveredBlock& block : commit.blocks) {
    v1::CommitRow::Block* out = row.add_blocks();
    ToProto(block.ref, out->mutable_reference());
    out->set_transactions(block.payload.count);
  }
  return Serialize(row);
}

Commit DecodeCommit(const Chain& chain, CommitIndex index, std::string_view row) {
  return Decode<v1::CommitRow>(row, std::pair("commit", index), [&](const v1::CommitRow& in) {
    const std::chrono::milliseconds time(CheckedOrdinal(in.timestamp_ms(), "its timestamp"));
    Commit commit{.index = index,
                  .digest = ArrayFrom<Digest>(in.digest(), "its digest"),
                  .timestamp = WallTime(time),
                  .leader = FromProto(chain, in.leader()),
                  .floor = Round(CheckedOrdinal(in.floor(), "its floor"))};
    commit.blocks.reserve(in.blocks_size());
    for (const v1::CommitRow::Block& block : in.blocks()) {
      commit.blocks.push_back({FromProto(chain, block.reference()),
                               {.count = CheckedOrdinal(block.transactions(), "a count")}});
    }
    return commit;
  });
}

Bytes Encode(const CommitterState& state) { return SerializeAs<v1::CommitterState>(state); }
Bytes Encode(const Checkpoint& checkpoint) { return SerializeAs<v1::Checkpoint>(checkpoint); }
Bytes Encode(const Signed& message) { return SerializeAs<v1::Signed>(message); }
Bytes Encode(const Evidence& evidence) { return SerializeAs<v1::Evidence>(evidence); }

CommitterState DecodeState(const Chain& chain, std::string_view row) {
  return DecodeAs<v1::CommitterState>(chain, row, "the committer state");
}

Checkpoint DecodeCheckpoint(const Chain& chain, CommitIndex index, std::string_view row) {
  return DecodeAs<v1::Checkpoint>(chain, row, std::pair("checkpoint", index));
}

SignedPtr DecodeNewest(const Chain& chain, std::string_view row) {
  return DecodeAs<v1::Signed>(chain, row, "a validator's newest message");
}

Evidence DecodeEvidence(const Chain& chain, std::string_view row) {
  return DecodeAs<v1::Evidence>(chain, row, "a piece of evidence");
}

Bytes EncodeConsumer(CommitIndex acknowledged) {
  v1::ConsumerRow row;
  row.set_acknowledged(acknowledged.value);
  return Serialize(row);
}

CommitIndex DecodeConsumer(std::string_view row) {
  return Decode<v1::ConsumerRow>(row, "a consumer", [](const v1::ConsumerRow& in) {
    return CommitIndex(CheckedOrdinal(in.acknowledged(), "its index"));
  });
}

std::string Name(const BlockRef& ref) {
  return fmt::format("block {} of validator {} in round {}", ToHex(ViewOf(ref.digest).substr(0, 4)),
                     ref.author.value, ref.round.value);
}

}  // namespace bowhead::rows
