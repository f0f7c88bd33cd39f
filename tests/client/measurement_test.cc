#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "bowhead/v1/ledger.pb.h"
#include "client/agreement.h"
#include "client/latencies.h"
#include "client/peak.h"
#include "client/random_transactions.h"
#include "client/timetable.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(Timetable, SendsALightLoadOneByOne) {
  const Timetable timetable(1000, 1024);
  EXPECT_EQ(timetable.batch_size(), 1);
  EXPECT_DOUBLE_EQ(timetable.Due(0).count(), 0);
  EXPECT_DOUBLE_EQ(timetable.Due(250).count(), 0.25);
  EXPECT_EQ(timetable.DueBefore(0s), 0);
  EXPECT_EQ(timetable.DueBefore(10s), 10'000);
}

TEST(Timetable, HoldsNoTransactionBackForAMillisecond) {
  for (const double rate : {0.5, 999.0, 1999.0, 2000.0, 12'345.0, 3e5, 2e6}) {
    const Timetable timetable(rate, 1024);
    EXPECT_LE(timetable.batch_size(), 1024);
    EXPECT_LT(timetable.Due(0).count(), 0.001) << rate;
    EXPECT_NEAR(timetable.DueBefore(100s) * timetable.batch_size(), rate * 100,
                timetable.batch_size());
    for (const int64_t batch : {0, 1, 77, 1'000'000}) {
      EXPECT_EQ(timetable.DueBefore(timetable.Due(batch) - 10ns), batch) << rate;
      EXPECT_EQ(timetable.DueBefore(timetable.Due(batch) + 10ns), batch + 1) << rate;
    }
  }
}

TEST(Latencies, HaveNoPercentileWithoutAReceipt) {
  const Latencies latencies(Timetable(1000, 1));
  EXPECT_FALSE(latencies.Percentile(50));
  EXPECT_FALSE(latencies.Mean());
}

TEST(Latencies, MatchASortedListOfEveryTransaction) {
  for (int seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const Timetable timetable(1 + random() % 50'000, 1024);
    Latencies latencies(timetable);
    std::vector<double> each;
    for (int batches = 1 + random() % 100; batches > 0; --batches) {
      const double last = std::exponential_distribution(200.0)(random);
      latencies.AddBatch(Seconds(last));
      for (int i = 0; i < timetable.batch_size(); ++i) {
        each.push_back(last + i * timetable.spacing().count());
      }
    }
    std::ranges::sort(each);
    ASSERT_EQ(latencies.count(), each.size());
    for (const int percent : {1, 50, 99, 100}) {
      const size_t rank = std::ceil(each.size() * percent / 100.0);
      EXPECT_NEAR(latencies.Percentile(percent)->count(), each[rank - 1], 2e-9) << seed;
    }
    EXPECT_NEAR(latencies.Mean()->count(), std::reduce(each.begin(), each.end()) / each.size(),
                1e-9);
  }
}

TEST(RandomTransactions, AreDistinctAndOfTheSizeAskedFor) {
  for (const size_t size : {8, 9, 127, 128, 512, 16'385}) {
    RandomTransactions make(size, /*seed=*/1);
    std::set<std::string> seen;
    std::set<char> last_bytes;
    for (const int count : {1, 99, 100}) {
      v1::SubmitRequest request;
      ASSERT_TRUE(request.ParseFromString(std::string(make(count).view())));
      for (const std::string& transaction : request.transactions()) {
        ASSERT_EQ(transaction.size(), size);
        seen.insert(transaction);
        last_bytes.insert(transaction.back());
      }
    }
    EXPECT_EQ(seen.size(), 200);
    EXPECT_GT(last_bytes.size(), 100);
  }
}

TEST(FindPeak, EndsWithAFullTrialJustUnderTheCapacity) {
  for (const double capacity : {40.0, 600.0, 2000.0, 81'000.0, 300'000.0, 2.2e6}) {
    // An overloaded committee may carry more than it can sustain, or far less.
    for (const double overloaded : {0.1, 1.0, 1.3}) {
      std::pair<double, TrialLength> last;
      FindPeak([&](double rate, TrialLength length) {
        last = {rate, length};
        return TrialOutcome{rate <= capacity,
                            rate <= capacity ? rate : std::min(rate, capacity * overloaded)};
      });
      EXPECT_EQ(last.second, TrialLength::kFull);
      EXPECT_LE(last.first, capacity) << overloaded;
      EXPECT_GE(last.first, capacity * 0.9) << overloaded;
    }
  }
}

TEST(FindPeak, StepsDownFromARateThatHoldsOnlyBriefly) {
  double last = 0;
  FindPeak([&](double rate, TrialLength length) {
    last = rate;
    const double capacity = length == TrialLength::kShort ? 100'000 : 80'000;
    return TrialOutcome{rate <= capacity, std::min(rate, capacity)};
  });
  EXPECT_LE(last, 80'000);
  EXPECT_GE(last, 65'000);
}

TEST(FindPeak, FindsARateWhenMostOfTheCapacityIsLostMeanwhile) {
  double last = 0;
  FindPeak([&](double rate, TrialLength length) {
    last = rate;
    const double capacity = length == TrialLength::kShort ? 100'000 : 10'000;
    return TrialOutcome{rate <= capacity, std::min(rate, capacity)};
  });
  EXPECT_LE(last, 10'000);
  EXPECT_GE(last, 2'500);
}

TEST(CompareLedgers, TellsAPrefixFromAForkAndFromWhatIsPruned) {
  const Agreement agreement = CompareLedgers(
      {{0, 8, "8"}, {1, 9, "9"}, {2, 9, "fork"}, {3, 7, "fork"}, {4, 2, "2"}, {5, 0, ""}},
      [](int validator, uint64_t index) {
        EXPECT_EQ(validator, 1);
        return index >= 5 ? std::optional(std::to_string(index)) : std::nullopt;
      });
  EXPECT_THAT(agreement.agreeing, ElementsAre(0, 1, 5));
  EXPECT_THAT(agreement.differing, ElementsAre(2, 3));
  EXPECT_THAT(agreement.unknown, ElementsAre(4));
}

}  // namespace
}  // namespace bowhead
