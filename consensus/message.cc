#include "consensus/message.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <utility>

#include "consensus/codec.h"

namespace bowhead {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

constexpr uint32_t kLengthDelimited = 2;
constexpr uint32_t kPayloadTag = (v1::PeerMessage::kPayloadsFieldNumber << 3) | kLengthDelimited;

class Encoder {
 public:
  void operator()(const Parcel& push) { Add(push, head_.mutable_push()); }

  void operator()(const Report& report) {
    v1::Report* out = head_.mutable_report();
    out->set_commit_index(report.commit_index.value);
    out->set_commit_digest(report.commit_digest.data(), report.commit_digest.size());
    out->set_frontier(report.frontier.value);
    out->set_horizon(report.horizon.value);
    ToProto(report.tip, out->mutable_tip());
    if (report.yours) ToProto(*report.yours, out->mutable_yours());
  }

  void operator()(const Fetch& fetch) {
    v1::Fetch* out = head_.mutable_fetch();
    out->set_id(fetch.id);
    for (const BlockRef& ref : fetch.references) ToProto(ref, out->add_references());
    if (!fetch.range) return;
    v1::Fetch::Range* range = out->mutable_range();
    ToProto(fetch.range->from, range->mutable_from());
    range->set_to(fetch.range->to.value);
    for (const Round round : fetch.range->known) range->add_known(round.value);
  }

  void operator()(const Fetched& fetched) {
    v1::Fetched* out = head_.mutable_fetched();
    out->set_id(fetched.id);
    for (const Parcel& parcel : fetched.parcels) Add(parcel, out->add_messages());
    if (fetched.next) ToProto(*fetched.next, out->mutable_next());
  }

  void operator()(const CheckpointQuery& query) {
    head_.mutable_checkpoint_query()->set_index(query.index.value);
  }

  void operator()(const CheckpointOffer& offer) {
    v1::CheckpointOffer* out = head_.mutable_checkpoint_offer();
    for (const Attestation& attestation : offer.attestations) {
      auto* entry = out->add_attestations();
      entry->set_index(attestation.index.value);
      entry->set_digest(attestation.digest.data(), attestation.digest.size());
    }
    if (offer.checkpoint) ToProto(*offer.checkpoint, out->mutable_checkpoint());
  }

  void operator()(const Evidence& evidence) { ToProto(evidence, head_.mutable_evidence()); }

  Rope Finish() {
    Rope rope;
    std::string framing = head_.SerializeAsString();
    for (const Bytes& payload : payloads_) {
      std::array<uint8_t, 11> prefix{kPayloadTag};
      const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(payload.size(), &prefix[1]);
      framing.append(reinterpret_cast<const char*>(prefix.data()), end - prefix.data());
      if (payload.empty()) continue;
      rope.emplace_back(std::exchange(framing, {}));
      rope.push_back(payload);
    }
    if (!framing.empty()) rope.emplace_back(std::move(framing));
    return rope;
  }

 private:
  void Add(const Parcel& parcel, v1::Signed* out) {
    ToProto(*parcel.message, out);
    payloads_.push_back(parcel.payload.bytes);
  }

  v1::PeerMessage head_;
  std::vector<Bytes> payloads_;
};

void CheckCount(size_t count, size_t limit, std::string_view what) {
  if (count > limit)
    throw InvalidInput("{} {} in a message, and the limit is {}", count, what, limit);
}

// Parsing can take many times the input's size in memory, so what is parsed is held to what this
// committee needs: a full reply, or a checkpoint with several twins of every block.
size_t HeadBytesMax(const Chain& chain) {
  constexpr size_t kEnvelopeBytes = 80;
  constexpr size_t kCheckpointBytesPerSlot = 8 * 48;
  return limits::kReplyBlocksMax * (HeaderBytesMax(chain) + kEnvelopeBytes) +
         kCheckpointBytesPerSlot * chain.size() * chain.parameters().depth;
}

class Decoder {
 public:
  // Splits the message into its first field, which Protobuf parses, and the payloads.
  Decoder(const Chain& chain, const Bytes& bytes) : chain_(chain), bytes_(bytes) {
    CheckCount(bytes.size(), limits::kPeerMessageBytesMax, "bytes");
    const std::string_view all = bytes.view();
    CodedInputStream input(reinterpret_cast<const uint8_t*>(all.data()),
                           static_cast<int>(all.size()));
    const auto read_field = [&] {
      int size = 0;
      if (!input.ReadVarintSizeAsInt(&size) || !input.Skip(size)) {
        throw InvalidInput("the message is cut short");
      }
      return all.substr(input.CurrentPosition() - size, size);
    };
    if ((input.ReadTag() & 7) != kLengthDelimited) throw InvalidInput("the message has no kind");
    CheckCount(read_field().size(), HeadBytesMax(chain), "bytes of headers");
    if (!head_.ParseFromArray(all.data(), input.CurrentPosition())) {
      throw InvalidInput("the message does not parse");
    }
    while (std::cmp_less(input.CurrentPosition(), all.size())) {
      if (input.ReadTag() != kPayloadTag) throw InvalidInput("the message has a stray field");
      payloads_.push_back(read_field());
      CheckCount(payloads_.size(), limits::kReplyBlocksMax, "payloads");
    }
  }

  Message Read() const {
    const size_t parcels = head_.has_push() ? 1 : head_.fetched().messages_size();
    if (payloads_.size() != parcels) {
      throw InvalidInput("the message has {} payloads for {} blocks", payloads_.size(), parcels);
    }
    switch (head_.kind_case()) {
      case v1::PeerMessage::kPush:
        return Read(head_.push(), payloads_[0]);
      case v1::PeerMessage::kReport:
        return Read(head_.report());
      case v1::PeerMessage::kFetch:
        return Read(head_.fetch());
      case v1::PeerMessage::kFetched:
        return Read(head_.fetched());
      case v1::PeerMessage::kCheckpointQuery:
        return CheckpointQuery{IndexFrom(head_.checkpoint_query().index())};
      case v1::PeerMessage::kCheckpointOffer:
        return Read(head_.checkpoint_offer());
      case v1::PeerMessage::kEvidence:
        return FromProto(chain_, head_.evidence());
      case v1::PeerMessage::KIND_NOT_SET:
        break;
    }
    throw InvalidInput("the message is of an unknown kind");
  }

 private:
  static Round RoundFrom(uint64_t number) { return Round(CheckedOrdinal(number, "a round")); }
  static CommitIndex IndexFrom(uint64_t number) {
    return CommitIndex(CheckedOrdinal(number, "a commit index"));
  }

  Parcel Read(const v1::Signed& in, std::string_view payload) const {
    Parcel parcel{.message = FromProto(chain_, in)};
    if (!payload.empty()) {
      // A small slice would keep a large buffer alive, which no limit on payload bytes would see.
      const bool most = 2 * payload.size() >= bytes_.size();
      parcel.payload = ParsePayload(most ? bytes_.Slice(payload) : Bytes(std::string(payload)));
    }
    CheckPayload(parcel);
    return parcel;
  }

  Report Read(const v1::Report& in) const {
    return {.commit_index = IndexFrom(in.commit_index()),
            .commit_digest = ArrayFrom<Digest>(in.commit_digest(), "a commit digest"),
            .frontier = RoundFrom(in.frontier()),
            .horizon = RoundFrom(in.horizon()),
            .tip = FromProto(chain_, in.tip()),
            .yours = in.has_yours() ? FromProto(chain_, in.yours()) : nullptr};
  }

  Fetch Read(const v1::Fetch& in) const {
    CheckCount(in.references_size(), limits::kFetchReferencesMax, "references");
    Fetch fetch{.id = in.id()};
    for (const auto& ref : in.references()) fetch.references.push_back(FromProto(chain_, ref));
    if (!in.has_range()) return fetch;

    FetchRange& range = fetch.range.emplace(
        FetchRange{.from = FromProto(chain_, in.range().from()), .to = RoundFrom(in.range().to())});
    if (range.to < range.from.round) throw InvalidInput("a range ends before it starts");
    CheckCount(range.to - range.from.round + 1, limits::kFetchRoundsMax, "rounds asked for");
    if (in.range().known_size() != 0 && in.range().known_size() != chain_.size()) {
      throw InvalidInput("a range does not give one known round for each validator");
    }
    for (const uint64_t round : in.range().known()) range.known.push_back(RoundFrom(round));
    return fetch;
  }

  Fetched Read(const v1::Fetched& in) const {
    Fetched fetched{.id = in.id()};
    for (int i = 0; i < in.messages_size(); ++i) {
      fetched.parcels.push_back(Read(in.messages(i), payloads_[i]));
    }
    if (in.has_next()) fetched.next = FromProto(chain_, in.next());
    return fetched;
  }

  CheckpointOffer Read(const v1::CheckpointOffer& in) const {
    CheckCount(in.attestations_size(), limits::kAttestationsMax, "attestations");
    CheckpointOffer offer;
    for (const auto& entry : in.attestations()) {
      offer.attestations.push_back(
          {IndexFrom(entry.index()), ArrayFrom<Digest>(entry.digest(), "a checkpoint digest")});
    }
    if (in.has_checkpoint()) offer.checkpoint = FromProto(chain_, in.checkpoint());
    return offer;
  }

  const Chain& chain_;
  const Bytes& bytes_;
  v1::PeerMessage head_;
  std::vector<std::string_view> payloads_;
};

}  // namespace

Rope Encode(const Message& message) {
  Encoder encoder;
  std::visit(encoder, message);
  return encoder.Finish();
}

Message Decode(const Chain& chain, const Bytes& bytes) { return Decoder(chain, bytes).Read(); }

void CheckSignatures(const Chain& chain, const Message& message) {
  if (const auto* push = std::get_if<Parcel>(&message)) {
    CheckSignature(chain, *push->message);
  } else if (const auto* report = std::get_if<Report>(&message)) {
    if (report->yours) CheckSignature(chain, *report->yours);
  } else if (const auto* fetched = std::get_if<Fetched>(&message)) {
    for (const Parcel& parcel : fetched->parcels) CheckSignature(chain, *parcel.message);
  } else if (const auto* evidence = std::get_if<Evidence>(&message)) {
    CheckSignature(chain, *evidence->first);
    CheckSignature(chain, *evidence->second);
  }
}

}  // namespace bowhead
