#include "network/work_shares.h"

#include "tests/network/endpoint.h"

namespace bowhead {
namespace {

constexpr ValidatorId kPeer(1);

class WorkSharesTest : public TransportTest {
 protected:
  // Whether the peer may go on at once.
  bool Receive(const Message& message, size_t bytes = limits::kPayloadBytesMax) {
    shares_.OnReceived(kPeer, &message, bytes, now_);
    return shares_.resume_at(kPeer) <= now_;
  }
  // How many times in a row that holds, up to 1,000.
  int Burst(const std::function<Message(int)>& make) {
    int count = 0;
    while (count < 1000 && Receive(make(count))) ++count;
    return count;
  }

  WorkShares shares_{chain_, ValidatorId(0)};
  Instant now_{std::chrono::hours(1)};
};

TEST_F(WorkSharesTest, TheLargestBlockAndAFetchInEveryRoundAreFreeAtAnyRate) {
  for (int round = 1; round <= 3000; ++round) {
    shares_.OnSent({kPeer}, BlockBy(0, round));
    ASSERT_TRUE(Receive(BlockBy(1, round + 1)));
    ASSERT_TRUE(Receive(Fetch{}, 100));
  }
}

TEST_F(WorkSharesTest, RepeatsOfARoundAreThrottledAndOthersAreNot) {
  EXPECT_LT(Burst([&](int) { return BlockBy(1); }), 20);
  EXPECT_LE(shares_.resume_at(ValidatorId(2)), now_);
  now_ += 2 * WorkShares::kSavingsMax;
  EXPECT_TRUE(Receive(BlockBy(1)));
}

TEST_F(WorkSharesTest, RoundsThatNobodyElseHasReachedAreThrottled) {
  EXPECT_LT(Burst([&](int count) { return BlockBy(1, count + 1); }), 40);
}

TEST_F(WorkSharesTest, NewStreamsAreRefusedAfterABurstUntilTimeHasPassed) {
  int opened = 0;
  while (opened < 1000 && shares_.OnOpen(kPeer, now_)) ++opened;
  EXPECT_NEAR(opened, 110, 2);
  EXPECT_TRUE(shares_.OnOpen(kPeer, now_ + std::chrono::seconds(1)));
}

TEST_F(WorkSharesTest, OnlyAnswersThatWereAskedForAreFree) {
  const auto asked = [&](int) {
    shares_.OnSent({kPeer}, Fetch{});
    return Fetched{};
  };
  EXPECT_EQ(Burst(asked), 1000);
  EXPECT_LT(Burst([](int) { return Fetched{}; }), 5);
}

}  // namespace
}  // namespace bowhead
