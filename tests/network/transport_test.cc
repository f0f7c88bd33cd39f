#include <gmock/gmock.h>

#include "tests/network/endpoint.h"

namespace bowhead {
namespace {

constexpr ValidatorId kZero(0);
constexpr ValidatorId kOne(1);
constexpr ValidatorId kTwo(2);

bool Links(const Endpoint& endpoint, const AuthorSet& peers) {
  return Eventually([&] { return endpoint.linked() == peers; });
}

bool Receives(const Endpoint& endpoint, size_t count) {
  return Eventually([&] { return endpoint.received().size() >= count; });
}

Round RoundIn(const Envelope& envelope) {
  return std::get<Parcel>(envelope.message).message->top.round;
}

Payload Mebibyte() { return Pack(std::vector(4, std::string(limits::kTransactionBytesMax, 'x'))); }

TEST_F(TransportTest, DeliversInOrderToEachReceiverWithTheSender) {
  const auto zero = Start(0);
  const auto one = Start(1);
  const auto two = Start(2);
  ASSERT_TRUE(Links(*zero, {kOne, kTwo}));
  const Payload large = Mebibyte();
  for (int round = 1; round <= 6; ++round) {
    zero->transport().Send({kOne, kTwo}, BlockBy(0, round, round % 2 == 0 ? large : Payload()));
  }
  for (const Endpoint* receiver : {one.get(), two.get()}) {
    ASSERT_TRUE(Receives(*receiver, 6));
    Round round;
    for (const Envelope& envelope : receiver->received()) {
      EXPECT_EQ(envelope.from, kZero);
      EXPECT_EQ(RoundIn(envelope), ++round);
    }
  }
}

TEST_F(TransportTest, RelinksARestartedPeerAndQueuesNothingMeanwhile) {
  const auto zero = Start(0);
  auto one = Start(1);
  ASSERT_TRUE(Links(*zero, {kOne}));
  one.reset();
  ASSERT_TRUE(Links(*zero, {}));
  zero->transport().Send({kOne}, BlockBy(0, 1));
  one = Start(1);
  ASSERT_TRUE(Links(*zero, {kOne}));
  zero->transport().Send({kOne}, BlockBy(0, 2));
  ASSERT_TRUE(Receives(*one, 1));
  EXPECT_EQ(RoundIn(one->received().front()), Round(2));
}

TEST_F(TransportTest, ReadsAReturningPeerOnlyOnceItCanAnswer) {
  const auto zero = Start(0);
  auto one = Start(1);
  ASSERT_TRUE(Links(*zero, {kOne}));
  one.reset();
  ASSERT_TRUE(Links(*zero, {}));

  Transport::Options elsewhere = OptionsOf(1);
  elsewhere.listen = FreeAddress();
  Endpoint unreachable(committee_, elsewhere);
  ASSERT_TRUE(Links(unreachable, {kZero}));
  unreachable.transport().Send({kZero}, BlockBy(1));
  const auto two = Start(2);
  ASSERT_TRUE(Links(*two, {kZero}));
  two->transport().Send({kZero}, BlockBy(2));
  ASSERT_TRUE(Receives(*zero, 1));
  EXPECT_EQ(zero->received().front().from, kTwo);

  // Something now answers at its address.
  one = Start(1);
  ASSERT_TRUE(Receives(*zero, 2));
  EXPECT_EQ(zero->received().back().from, kOne);
}

TEST_F(TransportTest, EveryLoggedLossOfALinkIsFollowedByItsReturn) {
  const auto zero = Start(0);
  for (int restarts = 0; restarts < 3; ++restarts) {
    ASSERT_TRUE(Links(*zero, {}));
    const auto one = Start(1);
    ASSERT_TRUE(Links(*zero, {kOne}));
    EXPECT_EQ(Logged("connected to validator 1"),
              Logged("lost the link to validator 1") + Logged("cannot reach validator 1"));
  }
  EXPECT_GT(Logged("connected to validator 1"), 0);
}

TEST_F(TransportTest, RefusesAnUnknownCertificateAndSaysSoOnce) {
  const auto zero = Start(0);
  const TlsIdentity identity = MakePeerIdentity();
  Committee forged = committee_;
  forged.members[1].certificate = identity.certificate;
  Transport::Options options = OptionsOf(1);
  options.private_key = identity.private_key;
  const Endpoint stranger(forged, options);

  ASSERT_TRUE(Eventually([&] { return Logged("unknown certificate") > 0; }));
  const auto two = Start(2);
  ASSERT_TRUE(Links(*zero, {kTwo}));
  EXPECT_TRUE(stranger.linked().empty());
  // One line from each of the two validators, for two lanes and many attempts.
  EXPECT_LE(Logged("unknown certificate"), 2);
}

TEST_F(TransportTest, DoesNotTakeOneMemberForAnother) {
  Committee misdirected = committee_;
  misdirected.members[1].address = committee_.members[2].address;
  const auto two = Start(2);
  const Endpoint zero(misdirected, OptionsOf(0));
  ASSERT_TRUE(Eventually([&] { return Logged("cannot reach validator 1") >= 2; }));
  EXPECT_EQ(zero.linked(), AuthorSet{kTwo});
}

TEST_F(TransportTest, CommitteesThatDifferRefuseEachOtherAndSayHow) {
  Committee other = committee_;
  other.parameters.depth = 128;
  const auto zero = Start(0);
  const Endpoint one(other, OptionsOf(1));
  ASSERT_TRUE(Eventually([&] {
    return Logged("refused validator 0") == 1 && Logged("refused validator 1") == 1 &&
           Logged("was refused by") == 2;
  }));
  EXPECT_EQ(Logged("depth=128"), 4);
  EXPECT_EQ(Logged("depth=256"), 4);
  EXPECT_EQ(Logged("rule="), 0);
  EXPECT_TRUE(zero->linked().empty());
  EXPECT_TRUE(one.linked().empty());
}

TEST_F(TransportTest, DropsInvalidBlocksWithOneLineAndGoesOn) {
  const auto zero = Start(0);
  const auto one = Start(1);
  ASSERT_TRUE(Links(*zero, {kOne}));
  const Parcel valid = BlockBy(0);
  zero->transport().Send({kOne},
                         SignBlock(chain_, *valid.message->block(), {}, chain_.SignerOf(kTwo)));
  zero->transport().Send({kOne}, Parcel{valid.message, Pack({"not the payload"})});
  zero->transport().Send({kOne}, chain_.Block({.round = Round(1), .author = kZero}));
  zero->transport().Send({kOne}, BlockBy(0, 2));
  ASSERT_TRUE(Receives(*one, 1));
  EXPECT_EQ(RoundIn(one->received().front()), Round(2));
  EXPECT_EQ(one->transport().traffic(kZero).invalid, 3);
  EXPECT_EQ(Logged("invalid message from validator 0"), 1);
  EXPECT_EQ(Logged("sign"), 1);
}

TEST_F(TransportTest, ASecondProcessWithAKeyHearsNothingAndHalts) {
  // The first process listens elsewhere, so the peers dial the second and would tell it all.
  Transport::Options elsewhere = OptionsOf(0);
  elsewhere.listen = FreeAddress();
  const Endpoint first(committee_, elsewhere);
  const auto one = Start(1);
  const auto two = Start(2);
  ASSERT_TRUE(Links(first, {kOne, kTwo}));

  Transport::Options options = OptionsOf(0);
  options.duplicate_grace = std::chrono::milliseconds(200);
  const Endpoint second(committee_, options);
  ASSERT_TRUE(Links(*one, {kZero, kTwo}));
  one->transport().Send({kZero}, BlockBy(1));
  ASSERT_TRUE(Eventually([&] { return !second.halt().empty(); }));
  EXPECT_THAT(second.halt(), testing::HasSubstr("another process"));
  EXPECT_TRUE(second.linked().empty());
  EXPECT_TRUE(second.received().empty());
  EXPECT_EQ(first.linked(), (AuthorSet{kOne, kTwo}));
  EXPECT_EQ(first.halt(), "");
}

TEST_F(TransportTest, ASlowPeerLosesOldMessagesAndDelaysNobodyElse) {
  const auto zero = Start(0);
  const auto slow = Start(1);
  const auto two = Start(2);
  ASSERT_TRUE(Links(*zero, {kOne, kTwo}));
  ASSERT_TRUE(Links(*slow, {kZero, kTwo}));
  ASSERT_TRUE(Links(*two, {kZero, kOne}));
  slow->Hold();
  // Both have seen the committee reach these rounds, so nothing is throttled.
  constexpr int kRounds = 100;
  two->transport().Send({kOne}, BlockBy(2, kRounds));
  const Payload payload = Mebibyte();
  for (int round = 1; round <= kRounds; ++round) {
    zero->transport().Send({kOne, kTwo}, BlockBy(0, round, payload));
    ASSERT_TRUE(Receives(*two, round));
  }
  EXPECT_EQ(zero->transport().traffic(kTwo).dropped, 0);
  EXPECT_GT(zero->transport().traffic(kOne).dropped, 0);
  EXPECT_LE(slow->transport().traffic(kZero).received_bytes,
            limits::kInboundBytesPerLaneMax + limits::kMiB);

  // The other lane is not held up.
  zero->transport().Send({kOne}, Fetched{.id = 7});
  ASSERT_TRUE(Eventually([&] { return IsBulk(slow->received().back().message); }));
  slow->Release();
  EXPECT_TRUE(Eventually([&] {
    const Envelope last = slow->received().back();
    return !IsBulk(last.message) && RoundIn(last) == Round(kRounds);
  }));
}

TEST_F(TransportTest, NamesATakenPort) {
  const auto zero = Start(0);
  EXPECT_THAT([&] { Start(0); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(committee_.members[0].address)));
}

}  // namespace
}  // namespace bowhead
