#include <functional>
#include <set>

#include "consensus/codec.h"
#include "tests/consensus/helpers.h"
#include "tests/support/sample_messages.h"

namespace bowhead {
namespace {

using google::protobuf::FieldDescriptor;
using ::testing::Contains;
using ::testing::HasSubstr;
using Proto = google::protobuf::Message;

std::string Wire(const Message& message) { return std::string(Flatten(Encode(message)).view()); }

// Makes each single change to a message in turn, and calls `visit` with the field's name while the
// change stands: zero, the greatest value and inverted bits, and for bytes a wrong size.
class Mutator {
 public:
  using Visit = std::function<void(const std::string& field)>;

  static void Walk(Proto& proto, const Visit& visit) {
    const auto* reflection = proto.GetReflection();
    const std::string original = proto.SerializeAsString();
    std::vector<const FieldDescriptor*> fields;
    reflection->ListFields(proto, &fields);
    for (const FieldDescriptor* field : fields) {
      const auto changed = [&] { visit(field->full_name()); };
      const int count = field->is_repeated() ? reflection->FieldSize(proto, field) : 1;
      for (int index = 0; index < count; ++index) {
        Change(proto, field, index, visit);
        proto.ParseFromString(original);
      }
      reflection->ClearField(&proto, field);
      changed();
      proto.ParseFromString(original);
    }
  }

 private:
  static void Change(Proto& proto, const FieldDescriptor* field, int index, const Visit& visit) {
    const auto* access = proto.GetReflection();
    const bool list = field->is_repeated();
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
      Walk(list ? *access->MutableRepeatedMessage(&proto, field, index)
                : *access->MutableMessage(&proto, field),
           visit);
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
      ChangeBytes(
          field,
          list ? access->GetRepeatedString(proto, field, index) : access->GetString(proto, field),
          [&](const std::string& bytes, const std::string& name) {
            list ? access->SetRepeatedString(&proto, field, index, bytes)
                 : access->SetString(&proto, field, bytes);
            visit(name);
          });
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
      const uint32_t was =
          list ? access->GetRepeatedUInt32(proto, field, index) : access->GetUInt32(proto, field);
      for (const uint32_t value : {0U, uint32_t{INT32_MAX}, UINT32_MAX, ~was}) {
        list ? access->SetRepeatedUInt32(&proto, field, index, value)
             : access->SetUInt32(&proto, field, value);
        visit(field->full_name());
      }
    } else {
      const uint64_t was =
          list ? access->GetRepeatedUInt64(proto, field, index) : access->GetUInt64(proto, field);
      for (const uint64_t value : {uint64_t{0}, uint64_t{INT64_MAX}, UINT64_MAX, ~was}) {
        list ? access->SetRepeatedUInt64(&proto, field, index, value)
             : access->SetUInt64(&proto, field, value);
        visit(field->full_name());
      }
    }
  }

  template <typename Set>
  static void ChangeBytes(const FieldDescriptor* field, const std::string& was, const Set& set) {
    std::string inverted = was;
    for (char& byte : inverted) byte = static_cast<char>(~byte);
    for (const std::string& bytes : {std::string(), was + "x", std::string(was.size(), '\0'),
                                     std::string(was.size(), '\xff'), inverted}) {
      set(bytes, field->full_name());
    }
    const auto walk_header = [&](auto header) {
      header.ParseFromString(was);
      Walk(header, [&](const std::string& name) { set(header.SerializeAsString(), name); });
    };
    if (field->full_name() == "bowhead.v1.Signed.block") walk_header(v1::BlockHeader());
    if (field->full_name() == "bowhead.v1.Signed.skip") walk_header(v1::SkipHeader());
  }
};

void AddFieldNames(const google::protobuf::Descriptor* type, std::set<std::string>& names) {
  for (int i = 0; i < type->field_count(); ++i) {
    const FieldDescriptor* field = type->field(i);
    names.insert(field->full_name());
    if (field->message_type() != nullptr) AddFieldNames(field->message_type(), names);
  }
}

class Messages : public ::testing::Test {
 protected:
  std::string Decoded(const std::string& wire) const {
    return Refusal([&] { Decode(chain_, Bytes(wire)); });
  }
  template <typename Kind>
  Kind Sample() const {
    return std::get<Kind>(*std::ranges::find_if(
        samples_, [](const Message& message) { return std::holds_alternative<Kind>(message); }));
  }

  const TestChain chain_;
  const std::vector<Message> samples_ = SampleMessages(chain_);
};

TEST_F(Messages, EveryKindSurvivesTheWireAndIsPlainProtobuf) {
  std::set<size_t> kinds;
  for (const Message& message : samples_) {
    const Message decoded = Decode(chain_, Bytes(Wire(message)));
    CheckSignatures(chain_, decoded);
    EXPECT_EQ(decoded.index(), message.index());
    EXPECT_EQ(Wire(decoded), Wire(message));
    v1::PeerMessage proto;
    ASSERT_TRUE(proto.ParseFromString(Wire(message)));
    EXPECT_EQ(proto.SerializeAsString(), Wire(message));
    kinds.insert(message.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Message>);
}

TEST_F(Messages, ExtremeValuesInEveryFieldAreRefusedOrUnderstood) {
  std::set<std::string> changed;
  for (const Message& message : samples_) {
    v1::PeerMessage proto;
    proto.ParseFromString(Wire(message));
    Mutator::Walk(proto, [&](const std::string& field) {
      changed.insert(field);
      const std::string wire = proto.SerializeAsString();
      if (Decoded(wire) != "accepted") return;
      // Nothing may wrap around or be cut off on the way in. Only a timestamp is capped.
      if (field != "bowhead.v1.CommitterState.timestamp_ms") {
        EXPECT_EQ(Wire(Decode(chain_, Bytes(wire))), wire) << field;
      }
    });
  }
  std::set<std::string> fields;
  AddFieldNames(v1::PeerMessage::descriptor(), fields);
  AddFieldNames(v1::BlockHeader::descriptor(), fields);
  AddFieldNames(v1::SkipHeader::descriptor(), fields);
  for (const std::string& field : fields) EXPECT_THAT(changed, Contains(field));
}

TEST_F(Messages, NoChangeToASignedMessageGoesUnnoticed) {
  for (const Message& message : samples_) {
    if (!std::holds_alternative<Parcel>(message)) continue;
    const std::string original = Wire(message);
    v1::PeerMessage proto;
    proto.ParseFromString(original);
    Mutator::Walk(proto, [&](const std::string& field) {
      const Bytes wire(proto.SerializeAsString());
      const std::string result = Refusal([&] { CheckSignatures(chain_, Decode(chain_, wire)); });
      EXPECT_EQ(result == "accepted", wire.view() == original) << field;
    });
  }
}

TEST_F(Messages, ACutAnywhereOrAStrayEndIsRefused) {
  for (const Message& message : samples_) {
    const std::string wire = Wire(message);
    for (size_t size = 0; size < wire.size(); ++size) {
      ASSERT_NE(Decoded(wire.substr(0, size)), "accepted") << message.index() << " at " << size;
    }
    EXPECT_THAT(Decoded(wire + wire), HasSubstr("stray field"));
  }
}

TEST_F(Messages, CountsAndRangesKeepTheirLimitsExactly) {
  Fetch fetch{.references = std::vector<BlockRef>(limits::kFetchReferencesMax)};
  EXPECT_EQ(Decoded(Wire(fetch)), "accepted");
  fetch.references.emplace_back();
  EXPECT_THAT(Decoded(Wire(fetch)), HasSubstr("257 references"));

  const auto range = [&](int64_t to, size_t known) {
    return Decoded(
        Wire(Fetch{.range = FetchRange{StartOf(Round(10)), Round(to), std::vector<Round>(known)}}));
  };
  EXPECT_EQ(range(9 + limits::kFetchRoundsMax, 4), "accepted");
  EXPECT_THAT(range(10 + limits::kFetchRoundsMax, 0), HasSubstr("rounds asked for"));
  EXPECT_THAT(range(9, 0), HasSubstr("ends before it starts"));
  EXPECT_THAT(range(10, 3), HasSubstr("one known round for each validator"));

  Fetched reply{.parcels = std::vector(limits::kReplyBlocksMax, Sample<Parcel>())};
  EXPECT_EQ(Decoded(Wire(reply)), "accepted");
  reply.parcels.push_back(Sample<Parcel>());
  EXPECT_THAT(Decoded(Wire(reply)), HasSubstr("1025 payloads"));

  EXPECT_THAT(
      Decoded(Wire(CheckpointOffer{std::vector<Attestation>(limits::kAttestationsMax + 1)})),
      HasSubstr("attestations"));
  EXPECT_THAT(Decoded(std::string(limits::kPeerMessageBytesMax + 1, '\n')), HasSubstr("limit"));
}

TEST_F(Messages, TheLargestHeaderOfTheLargestCommitteeFits) {
  const TestChain chain(limits::kValidatorsMax);
  const Round top(limits::kOrdinalMax);
  BlockHeader header{.round = top, .author = ValidatorId(127), .timestamp = WallTime::max()};
  for (const ValidatorId id : chain.everyone()) header.parents.push_back({top - 1, id});
  EXPECT_EQ(Refusal([&] { Decode(chain, Flatten(Encode(chain.Block(header)))); }), "accepted");
}

TEST_F(Messages, ACheckpointThatNoSequencerCouldHaveMadeIsRefused) {
  const auto offered = [&](const std::function<void(CommitterState&)>& change) {
    auto offer = Sample<CheckpointOffer>();
    change(offer.checkpoint->state);
    return Decoded(Wire(offer));
  };
  EXPECT_THAT(offered([](auto& x) { x.schedule.leaders = 0; }), HasSubstr("no leaders"));
  EXPECT_THAT(offered([](auto& x) { x.schedule.leaders = 5; }), HasSubstr("leader count"));
  EXPECT_THAT(offered([](auto& x) { x.next_schedule->order = {kA, kA}; }), HasSubstr("twice"));
  EXPECT_THAT(offered([](auto& x) { x.position = 3; }), HasSubstr("position"));
  EXPECT_THAT(offered([](auto& x) { ++x.floor; }), HasSubstr("floor"));
}

TEST_F(Messages, TheAttestedDigestCoversEveryFieldOfACheckpoint) {
  const Checkpoint original = *Sample<CheckpointOffer>().checkpoint;
  v1::Checkpoint proto;
  ToProto(original, &proto);
  int different = 0;
  Mutator::Walk(proto, [&](const std::string& field) {
    if (Refusal([&] { FromProto(chain_, proto); }) != "accepted") return;
    const Checkpoint changed = FromProto(chain_, proto);
    EXPECT_EQ(CheckpointDigest(changed) == CheckpointDigest(original), changed == original)
        << field;
    different += changed == original ? 0 : 1;
  });
  EXPECT_GT(different, 20);
}

}  // namespace
}  // namespace bowhead
