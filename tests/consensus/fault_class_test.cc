#include <set>

#include "tests/consensus/helpers.h"

namespace bowhead {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

std::string Refused(int validators, const FaultRequest& request) {
  return Refusal<UsageError>([&] { ResolveFaults(validators, request); });
}

TEST(FaultClass, WhatIsLeftOutIsTheLargestAllowed) {
  EXPECT_THAT(ResolveFaults(4, {"mysticeti"}), FieldsAre(4, 1, 0, 0));
  EXPECT_THAT(ResolveFaults(100, {"mysticeti"}), FieldsAre(100, 33, 0, 0));
  EXPECT_THAT(ResolveFaults(10, {"mysticeti", 1}), FieldsAre(10, 1, 2, 0));
  EXPECT_THAT(ResolveFaults(10, {.crash = 1}), FieldsAre(10, 2, 1, 0));
  EXPECT_THAT(ResolveFaults(4, {"mahi-mahi"}), FieldsAre(4, 1, 0, 4));
  EXPECT_THAT(ResolveFaults(11, {"odontoceti"}), FieldsAre(11, 2, 0, 0));
  EXPECT_THAT(ResolveFaults(4, {"orcaella"}), FieldsAre(4, 0, 1, 2));
  EXPECT_THAT(ResolveFaults(10, {"orcaella"}), FieldsAre(10, 1, 1, 5));
  EXPECT_THAT(ResolveFaults(6, {"nemo-nemo"}), FieldsAre(6, 0, 2, 0));
  EXPECT_THAT(ResolveFaults(9, {"finwhale"}), FieldsAre(9, 2, 0, 2));
  EXPECT_THAT(ResolveFaults(6, {"hydrozoan"}), FieldsAre(6, 1, 1, 0));
  EXPECT_THAT(ResolveFaults(8, {"hydrozoan", 1, 0}), FieldsAre(8, 1, 0, 4));
  EXPECT_THAT(ResolveFaults(3, {"optimal-hydrozoan"}), FieldsAre(3, 0, 1, 0));
}

TEST(FaultClass, OneValidatorTooFewIsRefusedWithTheBoundAndTheLeastSize) {
  const std::vector<TestCommittee> smallest{
      {10, {"mysticeti", 2, 1}}, {10, {"mahi-mahi", 2, 1}},       {11, {"odontoceti", 2, 0}},
      {14, {"orcaella", 2, 1}},  {5, {"nemo-nemo", 0, 2}},        {7, {"finwhale", 2, 0}},
      {9, {"hydrozoan", 2, 1}},  {9, {"optimal-hydrozoan", 2, 1}}};
  ASSERT_EQ(smallest.size(), RuleCards().size());
  for (const auto& [n, request] : smallest) {
    EXPECT_EQ(Refused(n, request), "accepted");
    EXPECT_THAT(Refused(n - 1, request),
                AllOf(HasSubstr(std::string(FindRule(request.rule).bound)),
                      HasSubstr(fmt::format("least n that would do is {}", n))));
  }
}

TEST(FaultClass, AClassThatTheRuleNeverHasIsRefused) {
  EXPECT_THAT(Refused(9, {"nemo-nemo", 1}), HasSubstr("No committee size would do"));
  EXPECT_THAT(Refused(20, {"odontoceti", 1, 1}), HasSubstr("c = 0"));
  EXPECT_THAT(Refused(5, {"finwhale"}), HasSubstr("least n that would do is 7"));
}

TEST(FaultClass, ToleratingNoFaultMustBeAskedFor) {
  EXPECT_THAT(Refused(3, {"mysticeti"}), HasSubstr("tolerates no fault"));
  EXPECT_THAT(ResolveFaults(3, {"mysticeti", 0, 0}), FieldsAre(3, 0, 0, 0));
  EXPECT_THAT(ResolveFaults(1, {"mysticeti"}), FieldsAre(1, 0, 0, 0));
}

TEST(FaultClass, NumbersOutOfRangeAreRefused) {
  EXPECT_THAT(Refused(0, {}), HasSubstr("from 1 to 128"));
  EXPECT_THAT(Refused(129, {}), HasSubstr("from 1 to 128"));
  EXPECT_THAT(Refused(4, {.byzantine = -1}), HasSubstr("byzantine is -1"));
  EXPECT_THAT(Refused(4, {.crash = INT_MAX}), HasSubstr("crash is 2147483647"));
  EXPECT_THAT(Refused(4, {.rule = "mahi-mahi", .wave = 6}), HasSubstr("wave of 4 or 5"));
  EXPECT_THAT(Refused(10, {.rule = "orcaella", .byzantine = 1, .crash = 1, .link = 3}),
              HasSubstr("link = 3"));
  EXPECT_THAT(Refused(4, {.wave = 4}), HasSubstr("parameter of mahi-mahi"));
}

TEST(FaultClass, RulesGoByAnyCaseAndRefutedOnesSayWhy) {
  EXPECT_EQ(FindRule("Blue-Bottle").name, "odontoceti");
  EXPECT_EQ(FindRule("FinWhale").name, "finwhale");
  EXPECT_THAT(Refused(4, {"black-marlin"}), AllOf(HasSubstr("refuted"), HasSubstr("ledgers")));
  EXPECT_THAT(Refused(4, {"Minnow"}), AllOf(HasSubstr("refuted"), HasSubstr("twin")));
  EXPECT_THAT(Refused(4, {""}), AllOf(HasSubstr("unknown rule"), HasSubstr("hydrozoan")));
}

TEST(FaultClass, QuorumsAlwaysOverlapInAnHonestValidatorAndOutliveTheFaults) {
  for (const RuleCard* card : RuleCards()) {
    const FaultRequest request{std::string(card->name)};
    for (auto n = LeastCommittee(request); n; n = LeastCommittee(request, *n + 1)) {
      const FaultClass x = ResolveFaults(*n, request);
      const int quorum = card->make(x).quorum;
      EXPECT_GT(2 * quorum - x.n, x.f) << card->name << " " << x.n;
      EXPECT_LE(quorum, x.n - x.f - x.c) << card->name << " " << x.n;
    }
  }
}

TEST(Chain, ParametersOutOfRangeAreRefusedByName) {
  const auto refused = [](const Parameters& parameters) {
    return Refusal<UsageError>([&] { return TestChain(4, parameters); });
  };
  EXPECT_THAT(refused({.leaders = 0}), HasSubstr("leaders is 0"));
  EXPECT_THAT(refused({.leaders = 5}), HasSubstr("leaders is 5"));
  EXPECT_THAT(refused({.leaders_max = 5}), HasSubstr("leaders_max is 5"));
  EXPECT_THAT(refused({.threshold_percent = 101}), HasSubstr("threshold is 101"));
  EXPECT_THAT(refused({.interval = 2}), HasSubstr("interval is 2"));
  EXPECT_THAT(refused({.interval = 8, .depth = 8}), HasSubstr("interval is 8"));
  EXPECT_THAT(refused({.depth = 3}), HasSubstr("depth is 3"));
  EXPECT_THAT(refused({.depth = INT_MAX}), HasSubstr("depth is"));
  EXPECT_THAT(refused({.timeout = Duration(0)}), HasSubstr("timeout"));
  EXPECT_THAT(refused({.heartbeat = Duration::max()}), HasSubstr("heartbeat"));
  EXPECT_EQ(refused({.depth = 4}), "accepted");
}

TEST(Chain, TheIdCoversEveryParameterAndKeyButNoAddress) {
  const std::vector<Parameters> variants{{},
                                         {.faults = {"finwhale"}},
                                         {.faults = {"mahi-mahi"}},
                                         {.faults = {.rule = "mahi-mahi", .wave = 5}},
                                         {.faults = {"mysticeti", 0, 1}},
                                         {.leaders = 1},
                                         {.leaders_max = 2},
                                         {.threshold_percent = 90},
                                         {.interval = 8},
                                         {.depth = 100},
                                         {.pacemaker = PacemakerKind::kViewPace},
                                         {.timeout = std::chrono::seconds(2)},
                                         {.heartbeat = std::chrono::seconds(2)}};
  std::set<Digest> ids;
  for (const Parameters& parameters : variants) ids.insert(TestChain(4, parameters).id());
  EXPECT_EQ(ids.size(), variants.size());

  const TestChain chain;
  EXPECT_EQ(TestChain(4, {.faults = {"MYSTICETI", 1, 0}, .interval = 64}).id(), chain.id());
  Committee moved = chain.committee();
  moved.members[0].address = "elsewhere:1";
  EXPECT_EQ(Chain(moved).id(), chain.id());
  std::swap(moved.members[0].public_key, moved.members[1].public_key);
  EXPECT_NE(Chain(moved).id(), chain.id());
}

}  // namespace
}  // namespace bowhead
