#include "bowhead/v1/ledger.pb.h"
#include "consensus/message.h"
#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Validity : public ::testing::Test {
 protected:
  std::string Received(const Message& message) const {
    return Refusal([&] { CheckSignatures(chain_, Decode(chain_, Flatten(Encode(message)))); });
  }
  BlockHeader Header(int round, const std::vector<const char*>& parents,
                     const std::vector<const char*>& late = {}) const {
    BlockHeader header{.round = Round(round), .author = kA};
    for (const char* name : parents) header.parents.push_back(blocks_.Ref(name));
    for (const char* name : late) header.late.push_back(blocks_.Ref(name));
    return header;
  }
  std::string Block(const BlockHeader& header) const { return Received(chain_.Block(header)); }
  Parcel Skip(const char* anchor, const char* target) const {
    return chain_.Skip(blocks_.Ref(anchor), blocks_.Ref(target));
  }

  const TestChain chain_;
  const TestDag blocks_{chain_, "* | * b' | * | *"};
};

TEST_F(Validity, ParentsAreAQuorumOfTheRoundBelowWithTheAuthorsOwn) {
  EXPECT_EQ(Block(Header(3, {"c2", "a2", "b2"})), "accepted");
  EXPECT_THAT(Block(Header(3, {"a2", "b2"})), HasSubstr("2 parents, and needs 3"));
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "b2'"})), HasSubstr("validator 1 twice"));
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "c1"})), HasSubstr("parent in round 1"));
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "c3"})), HasSubstr("parent in round 3"));
  EXPECT_THAT(Block(Header(3, {"b2", "c2", "d2"})), HasSubstr("author's block is not a parent"));
  EXPECT_THAT(Block(Header(0, {})), HasSubstr("0 parents"));
}

TEST_F(Validity, LateReferencesAreOlderAndByOtherAuthors) {
  EXPECT_EQ(Block(Header(3, {"a2", "b2", "c2"}, {"d1"})), "accepted");
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "c2"}, {"d3"})), HasSubstr("late reference to round 3"));
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "c2"}, {"c1"})), HasSubstr("validator 2 twice"));
  EXPECT_THAT(Block(Header(3, {"a2", "b2", "c2"}, {"d1", "d2"})), HasSubstr("validator 3 twice"));
}

TEST_F(Validity, NoBlockIsRefusedForItsTimestamp) {
  BlockHeader header = Header(3, {"a2", "b2", "c2"});
  for (const WallTime time : {WallTime::min(), WallTime(), WallTime::max()}) {
    header.timestamp = time;
    EXPECT_EQ(Block(header), "accepted");
  }
}

TEST_F(Validity, NothingCarriesOverFromAnotherChain) {
  const TestChain other(4, {.depth = 100});
  const TestDag foreign(other, "* | *");
  EXPECT_THAT(Received(foreign["a1"]), HasSubstr("not this chain's"));
  EXPECT_THAT(Received(foreign["a2"]), HasSubstr("wrong signature"));
  EXPECT_THAT(Received(chain_.Skip(foreign.Ref("a0"), blocks_.Ref("b3"))),
              HasSubstr("not this chain's"));
}

TEST_F(Validity, EverySignatureInAMessageIsChecked) {
  const Parcel forged = SignBlock(chain_, Header(3, {"a2", "b2", "c2"}), {}, chain_.SignerOf(kB));
  const SignedPtr honest = blocks_["a3"].message;
  for (const Message& message : std::vector<Message>{
           forged, Report{.yours = forged.message}, Fetched{.parcels = {blocks_["a1"], forged}},
           Evidence{honest, forged.message}, Evidence{forged.message, honest}}) {
    EXPECT_THAT(Received(message), HasSubstr("wrong signature")) << message.index();
  }
}

TEST_F(Validity, ThePayloadIsTheOneThatTheHeaderNames) {
  EXPECT_THAT(Received(Parcel{blocks_["a1"].message, Pack({"b1"})}), HasSubstr("wrong payload"));
  EXPECT_THAT(Received(Parcel{blocks_["a1"].message}), HasSubstr("wrong payload"));
  EXPECT_THAT(Received(Parcel{Skip("a1", "b3").message, Pack({""})}), HasSubstr("wrong payload"));
  EXPECT_THAT(Received(chain_.Block(Header(3, {"a2", "b2", "c2"}), {Bytes("junk")})),
              HasSubstr("other than transactions"));
}

TEST_F(Validity, ASkipAimsAtAnotherAuthorsHigherBlock) {
  EXPECT_EQ(Received(Skip("a0", "b1")), "accepted");
  EXPECT_THAT(Received(Skip("a2", "b2")), HasSubstr("not above its anchor"));
  EXPECT_THAT(Received(Skip("a3", "b1")), HasSubstr("not above its anchor"));
  EXPECT_THAT(Received(Skip("a1", "a3")), HasSubstr("target is its author's"));
}

TEST_F(Validity, EvidenceIsTwoMessagesOfOneAuthorForOneRound) {
  const auto proves = [&](const Parcel& one, const Parcel& other) {
    const std::string result = Received(Evidence{one.message, other.message});
    EXPECT_EQ(result == "accepted", Conflict(*other.message, *one.message));
    return result == "accepted";
  };
  EXPECT_TRUE(proves(blocks_["b2"], blocks_["b2'"]));
  EXPECT_FALSE(proves(blocks_["b2"], blocks_["b2"]));
  EXPECT_FALSE(proves(blocks_["b2"], blocks_["c2"]));
  EXPECT_FALSE(proves(blocks_["b2"], blocks_["b3"]));
  EXPECT_FALSE(proves(Skip("a1", "b3"), blocks_["a1"]));
  EXPECT_TRUE(proves(Skip("a1", "b3"), blocks_["a2"]));
  EXPECT_TRUE(proves(Skip("a1", "b3"), blocks_["a3"]));
  EXPECT_FALSE(proves(Skip("a1", "b3"), blocks_["a4"]));
  EXPECT_TRUE(proves(Skip("a1", "b3"), Skip("a2", "c4")));
  EXPECT_FALSE(proves(Skip("a1", "b3"), Skip("a3", "c4")));
}

Bytes Repeated(size_t count, size_t size) {
  std::string packed;
  const std::string transaction(size, 'x');
  for (size_t i = 0; i < count; ++i) AppendTransaction(packed, transaction);
  return Bytes(std::move(packed));
}

std::string AsPayload(const Bytes& bytes) {
  return Refusal([&] { ParsePayload(bytes); });
}
std::string AsRequest(const Bytes& bytes) {
  return Refusal([&] { ParseRequest(bytes); });
}

TEST(Payload, IsPackedAsProtobufPacksARequest) {
  const std::vector<std::string> transactions{"", "a", std::string(127, 'b'),
                                              std::string(128, '\0'), std::string(20000, '\xff')};
  v1::SubmitRequest request;
  for (const std::string& transaction : transactions) request.add_transactions(transaction);
  EXPECT_EQ(Pack(transactions).bytes.view(), request.SerializeAsString());
  const Payload parsed = ParseRequest(Bytes(request.SerializeAsString()));
  EXPECT_EQ(parsed.count, 5);
  EXPECT_EQ(Unpack(parsed), transactions);
}

TEST(Payload, KeepsItsLimitsExactly) {
  EXPECT_EQ(AsPayload({}), "accepted");
  EXPECT_EQ(AsPayload(Repeated(1, limits::kTransactionBytesMax)), "accepted");
  EXPECT_THAT(AsPayload(Repeated(1, limits::kTransactionBytesMax + 1)), HasSubstr("262145 bytes"));
  EXPECT_EQ(AsPayload(Repeated(16, limits::kTransactionBytesMax - 4)), "accepted");
  EXPECT_THAT(AsPayload(Repeated(16, limits::kTransactionBytesMax - 3)), HasSubstr("encoded"));
  EXPECT_EQ(AsPayload(Repeated(limits::kPayloadTransactionsMax, 0)), "accepted");
  EXPECT_THAT(AsPayload(Repeated(limits::kPayloadTransactionsMax + 1, 0)),
              HasSubstr("1048577 transactions"));
}

TEST(Payload, ARequestKeepsItsLimitsExactly) {
  const Bytes largest = Repeated(8, limits::kTransactionBytesMax);
  EXPECT_EQ(AsRequest(largest), "accepted");
  EXPECT_THAT(AsRequest(Flatten({largest, Repeated(1, 1)})), HasSubstr("2097153 bytes together"));
  EXPECT_THAT(AsRequest({}), HasSubstr("no transactions"));
  EXPECT_EQ(AsRequest(Repeated(limits::kRequestTransactionsMax, 0)), "accepted");
  EXPECT_THAT(AsRequest(Repeated(limits::kRequestTransactionsMax + 1, 0)),
              HasSubstr("262145 transactions"));
}

TEST(Payload, ACutAnywhereInATransactionIsRefused) {
  const Bytes whole = Repeated(1, 200);
  for (size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(AsPayload(whole.Slice(whole.view().substr(0, size))), HasSubstr("cut short"));
  }
  EXPECT_THAT(AsPayload(Bytes("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")),
              HasSubstr("cut short"));
}

TEST(Payload, UnknownFieldsAreDroppedFromARequestAndRefusedInABlock) {
  const Bytes unknown("\x10\x07");
  const Bytes mixed = Flatten({Pack({"x"}).bytes, unknown, Pack({"y"}).bytes});
  EXPECT_THAT(Unpack(ParseRequest(mixed)), ElementsAre("x", "y"));
  EXPECT_THAT(AsPayload(mixed), HasSubstr("other than transactions"));
  EXPECT_THAT(AsRequest(unknown), HasSubstr("no transactions"));
  EXPECT_THAT(AsRequest(Bytes("\xff")), HasSubstr("not a SubmitRequest"));
}

}  // namespace
}  // namespace bowhead
