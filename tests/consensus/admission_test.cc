#include "consensus/admission.h"

#include <fmt/format.h>

#include "consensus/fill.h"
#include "tests/consensus/helpers.h"
#include "tests/consensus/random_dag.h"

namespace bowhead {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One validator's admission, and the blocks that a test may offer it.
struct Door {
  explicit Door(std::string_view text, const Parameters& parameters = {}, int validators = 4,
                bool unlimited = false)
      : chain(validators, parameters),
        blocks(chain, text),
        admission(chain, dag, dossiers, unlimited) {}

  // As its author pushes it.
  void Push(const Parcel& parcel) { admission.Offer(parcel, parcel.message->author()); }
  void Push(std::initializer_list<const char*> names) {
    for (const char* name : names) Push(blocks[name]);
  }
  void PushAll() {
    for (const Parcel& parcel : blocks.parcels()) Push(parcel);
  }
  void Relay(const char* name, ValidatorId from) { admission.Offer(blocks[name], from); }
  bool Holds(const char* name) const { return dag.Find(blocks.Ref(name)) != nullptr; }
  Parcel Skip(const char* anchor, const char* target) const {
    return chain.Skip(blocks.Ref(anchor), blocks.Ref(target));
  }

  std::string Names(const std::vector<BlockRef>& refs) const {
    std::vector<std::string> names;
    names.reserve(refs.size());
    for (const BlockRef& ref : refs) names.push_back(blocks.NameOf(ref));
    return fmt::format("{}", fmt::join(names, " "));
  }
  std::string TakeAdmitted() {
    std::vector<BlockRef> refs;
    for (const auto& [ref, parcel] : admission.TakeChanges().admitted) refs.push_back(ref);
    return Names(refs);
  }
  std::string ParentsOf(const BlockRef& ref) const {
    std::vector<BlockRef> refs;
    dag.Find(ref)->parents.ForEach(
        [&](size_t position) { refs.push_back(dag.layer(ref.round - 1)[position].ref); });
    std::ranges::sort(refs);
    return Names(refs);
  }

  TestChain chain;
  TestDag blocks;
  Dag dag{chain};
  Dossiers dossiers{chain, dag};
  Admission admission;
};

// One of as many valid twins of a's block of round 1 as a test likes.
Parcel Twin(const Door& door, int number) {
  return door.chain.Block(*door.blocks["a1"].message->block(), Pack({std::to_string(number)}));
}

TEST(Waiting, ABlockWaitsForItsWholeHistoryAndComesInOnce) {
  Door door("* | abc:abc | a:bc+d1");
  door.Push({"a3", "a2", "a3"});
  EXPECT_EQ(door.Names(door.admission.TakeChanges().wanted), "a2 b2 c2 d1 a1 b1 c1");
  door.Push({"b2", "c2", "c1", "b1"});
  EXPECT_EQ(door.TakeAdmitted(), "c1 b1");
  door.Push({"a1"});
  EXPECT_EQ(door.TakeAdmitted(), "a1 a2 b2 c2");
  door.Push({"d1", "a3"});
  EXPECT_EQ(door.TakeAdmitted(), "d1 a3");
  EXPECT_EQ(door.admission.waiting().bytes(), 0);
}

TEST(Waiting, AReferenceMustMatchInRoundAndAuthorToo) {
  Door door("* | *");
  door.Push({"a1", "b1", "c1", "d1"});
  BlockHeader header = *door.blocks["a2"].message->block();
  std::swap(header.parents[1].digest, header.parents[2].digest);
  door.Push(door.chain.Block(header));
  EXPECT_EQ(door.dag.highest(), Round(1));
}

TEST(Waiting, ARisingFloorCompletesSomeAndDropsOthers) {
  Door door("* | * | *");
  door.Push({"a1", "b2", "a3", "c3"});
  door.TakeAdmitted();
  door.dag.RaiseFloor(Round(2));
  EXPECT_TRUE(door.admission.OnFloor());
  EXPECT_EQ(door.TakeAdmitted(), "a3 c3");
  EXPECT_EQ(door.admission.waiting().size(), 0);
  door.Push({"d2"});
  EXPECT_EQ(door.TakeAdmitted(), "");
}

Parcel OnInventedParents(const Door& door, ValidatorId author, int64_t round, Payload payload) {
  BlockHeader header{.round = Round(round), .author = author};
  for (const ValidatorId id : door.chain.everyone())
    header.parents.push_back({Round(round - 1), id});
  return door.chain.Block(header, std::move(payload));
}

TEST(Waiting, IsBoundedInRoundsAhead) {
  Door door("");
  door.Push(OnInventedParents(door, kA, limits::kRoundsAheadMax, {}));
  door.Push(OnInventedParents(door, kB, limits::kRoundsAheadMax + 1, {}));
  door.Push(OnInventedParents(door, kC, limits::kOrdinalMax, {}));
  EXPECT_EQ(door.admission.waiting().size(), 1);
}

TEST(Waiting, OneSponsorsFloodKeepsItsLowestBlocksAndCrowdsOutNobody) {
  Door door("* | *");
  const Payload large = Pack(std::vector(8, std::string(limits::kTransactionBytesMax, 'x')));
  for (int round = 30; round >= 10; --round) door.Push(OnInventedParents(door, kA, round, large));
  EXPECT_LE(door.admission.waiting().bytes(), limits::kWaitingBytesPerSponsorMax);
  EXPECT_TRUE(door.admission.waiting().Claiming(kA, Round(10), Round(10)));
  EXPECT_FALSE(door.admission.waiting().Claiming(kA, Round(25), Round(30)));
  door.Push({"b2", "a1", "b1", "c1", "d1"});
  EXPECT_TRUE(door.Holds("b2"));
}

TEST(Fill, CopiesTheDonorsParentsAndCarriesNothing) {
  Door door("* | abc | abc | abc");
  const Parcel skip = door.Skip("d1", "b4");
  door.Push(skip);
  EXPECT_EQ(door.Names(door.admission.TakeChanges().wanted), "d1 b4");
  door.PushAll();

  // A filled block's name ends in a question mark.
  EXPECT_EQ(door.ParentsOf(skip.message->At(Round(2))), "a1 b1 c1 d1");
  EXPECT_EQ(door.ParentsOf(skip.message->At(Round(3))), "a2 b2 c2 d2?");
  EXPECT_EQ(door.ParentsOf(skip.message->top), "a3 b3 c3 d3?");
  const Vertex& top = *door.dag.Find(skip.message->top);
  EXPECT_TRUE(top.filled() && top.payload.bytes.empty() && top.timestamp == WallTime());
  EXPECT_TRUE(door.dossiers.equivocators().empty());
}

TEST(Fill, FollowsTheTargetsOwnChainAmongTwins) {
  Door door("* | ac:abc b:ac b':ad | a:b'c c:b'a b:b'ac");
  for (const Parcel& parcel : door.blocks.parcels()) door.admission.Restore(parcel);
  const Parcel skip = door.Skip("d1", "b3");
  door.Push(skip);
  EXPECT_EQ(door.ParentsOf(skip.message->At(Round(2))), "a1 b1 d1");
}

TEST(Fill, MayStandOnAFilledAnchorAndCompletesWhatCitesIt) {
  Door door("* | abc | abc | abc | abc");
  door.PushAll();
  const Parcel first = door.Skip("d1", "b3");
  const Parcel second = door.chain.Skip(first.message->top, door.blocks.Ref("c5"));
  door.Push(second);
  EXPECT_EQ(door.dag.NewestRound(kD), Round(1));
  door.Push(first);
  EXPECT_EQ(door.dag.NewestRound(kD), Round(5));
  EXPECT_TRUE(door.dossiers.equivocators().empty());
}

TEST(Fill, IsDerivedOnlyAboveTheFloor) {
  Door door("* | abc | abc | abc | abc | abc");
  door.PushAll();
  door.dag.RaiseFloor(Round(4));
  door.TakeAdmitted();
  const Parcel skip = door.Skip("d1", "b6");
  door.Push(skip);
  EXPECT_EQ(door.TakeAdmitted(), "d5? d6?");
  EXPECT_EQ(door.ParentsOf(skip.message->top), "a5 b5 c5 d5?");
}

TEST(Clause, AVisibleEquivocatorIsNoParentUnderRulesWithEvidence) {
  for (const RuleCard* card : RuleCards()) {
    if (card->name == "odontoceti") continue;
    const std::string rule(card->name);
    Door door("* a' | abc d:a'bc | b:acd c:bd d:ab", {.faults = {rule}});
    for (const Parcel& parcel : door.blocks.parcels()) door.admission.Restore(parcel);
    const bool has_clause = rule == "finwhale" || rule == "optimal-hydrozoan";
    EXPECT_EQ(door.Holds("b3"), !has_clause) << rule;
    EXPECT_EQ(door.Holds("d3"), !has_clause) << rule;
    EXPECT_TRUE(door.Holds("c3")) << rule;
    EXPECT_EQ(door.admission.TakeChanges().refusal.empty(), !has_clause) << rule;
  }
}

TEST(Clause, AFillThatWouldBreakItIsForeseenAndRefused) {
  // d's anchor cites one twin, and the donor's parents cite the other.
  Door door("* a' | abc d:a'bc | abc:abc | abc", {.faults = {"finwhale"}});
  for (const Parcel& parcel : door.blocks.parcels()) door.admission.Restore(parcel);
  const Parcel skip = door.Skip("d2", "b4");
  EXPECT_FALSE(CanSkip(door.dag, door.chain.rule(), *skip.message->skip()));
  EXPECT_TRUE(CanSkip(door.dag, TestChain().rule(), *skip.message->skip()));
  door.Push(skip);
  EXPECT_EQ(door.dag.NewestRound(kD), Round(2));
  EXPECT_THAT(door.admission.TakeChanges().refusal, HasSubstr("equivocates"));
}

TEST(Novelty, EachSponsorBringsAFewTwinsARound) {
  Door door("* | *");
  const auto flood = [&](ValidatorId from) {
    for (int i = 0; i < 50; ++i) door.admission.Offer(Twin(door, i), from);
    return door.dag.layer(Round(1)).size();
  };
  door.Push({"a1"});
  EXPECT_EQ(flood(kB), 1 + 2);
  EXPECT_EQ(flood(kB), 1 + 2);
  EXPECT_EQ(flood(kC), 1 + 4);
  EXPECT_GT(door.admission.deferrals(), 0);
  door.Push({"b1", "c1", "d1", "b2", "c2", "d2"});
  EXPECT_EQ(flood(kB), 4 + 6) << "two rounds have passed, but nothing is saved up";
}

TEST(Novelty, WithTheBudgetLiftedAFloodGetsIn) {
  Door door("*", {}, 4, /*unlimited=*/true);
  for (int i = 0; i < 50; ++i) door.admission.Offer(Twin(door, i), kB);
  EXPECT_EQ(door.dag.layer(Round(1)).size(), 50);
}

// b has no budget left, and its block b2 waits for the twin a1'.
void Exhaust(Door& door) {
  door.Push({"a1", "b1", "c1", "d1"});
  for (int i = 0; i < 2; ++i) door.admission.Offer(Twin(door, i), kB);
  door.Push({"b2"});
  door.Relay("a1'", kB);
  EXPECT_FALSE(door.Holds("b2"));
  EXPECT_EQ(door.admission.Allowance(door.blocks.Ref("a1'"), {kB}), 0);
}

TEST(Novelty, ABlockOverBudgetIsDeferredUntilAStallAndThenMarked) {
  Door door("* a' | b:a'cd");
  Exhaust(door);
  door.admission.OnStall();
  EXPECT_GT(door.admission.Allowance(door.blocks.Ref("a1'"), {kB}), 0);
  door.Relay("a1'", kB);
  ASSERT_TRUE(door.Holds("b2"));
  EXPECT_TRUE(door.dag.Find(door.blocks.Ref("b2"))->over_budget);
}

TEST(Novelty, WhatEnoughAuthorsNeedIsFree) {
  Door door("* a' | bc:a'bcd");
  Exhaust(door);
  for (int i = 2; i < 4; ++i) door.admission.Offer(Twin(door, i), kC);
  door.Push({"c2"});
  door.Relay("a1'", kB);
  EXPECT_TRUE(door.Holds("b2") && door.Holds("c2"));
}

TEST(Novelty, EachStallInARowDoublesTheReliefUpToABound) {
  const TestChain chain(4, {.depth = 4});
  NoveltyBudget budget(chain, /*unlimited=*/false);
  EXPECT_TRUE(budget.Charge({kA}, 100));
  EXPECT_FALSE(budget.Charge({kA}, 1));
  std::vector<int> credits;
  for (int stall = 0; stall < 4; ++stall) {
    budget.Relieve({kA});
    credits.push_back(budget.Credit({kA}));
  }
  EXPECT_THAT(credits, ElementsAre(2, 4, 8, 8));
  budget.Refill(1);
  EXPECT_EQ(budget.Credit({kA}), 2);
}

TEST(Novelty, AStallRelievesNoExposedAuthor) {
  Door door("*");
  door.PushAll();
  for (int twin = 0; twin < 20; ++twin) {
    door.Push(Twin(door, twin));
    door.admission.OnStall();
  }
  EXPECT_LE(door.dag.layer(Round(1)).size(), 4 + 2);
}

// Each overlaps one held block, and they would all be filled when their anchors sank.
TEST(Novelty, SkipsThatWaitArePaidForInFull) {
  Door door("* | * | abc | abc | abc | abc | abc | abc | abc");
  for (const Parcel& parcel : door.blocks.parcels()) {
    if (parcel.message->top.round < Round(9)) door.Push(parcel);
  }
  for (uint8_t invented = 1; invented <= 20; ++invented) {
    door.admission.Offer(door.chain.Skip({Round(1), kD, {invented}}, door.blocks.Ref("b8")), kB);
  }
  EXPECT_EQ(door.admission.waiting().size(), 2);
  door.Push({"a9", "b9", "c9"});
  EXPECT_EQ(door.admission.Allowance({Round(1), kD, {1}}, {kB}), 0) << "one round clears no debt";
}

TEST(Exposure, TakesTwoSignedMessagesAndLastsUntilTheFloorPassesThem) {
  Door door("* a' | bc d:a'bc | bcd");
  door.Push({"a1", "b1", "c1", "d1", "b2", "d2"});
  EXPECT_TRUE(door.dossiers.Exposed().empty()) << "a reference alone proves nothing";
  door.Relay("a1'", kD);
  EXPECT_TRUE(door.dossiers.Exposed() == AuthorSet{kA});
  const std::vector<Evidence> fresh = door.dossiers.TakeFresh();
  ASSERT_EQ(fresh.size(), 1);
  EXPECT_EQ(door.Names({fresh[0].first->top, fresh[0].second->top}), "a1 a1'");

  door.admission.Offer(Twin(door, 0), kB);
  EXPECT_TRUE(door.dossiers.TakeFresh().empty());
  door.dag.RaiseFloor(Round(1));
  EXPECT_TRUE(door.dossiers.Exposed().empty());
  EXPECT_EQ(door.dossiers.evidence().size(), 1);
}

TEST(Exposure, SeesOldTwinsWaitingTwinsAndSkipsOverBlocks) {
  Door door("* a' | * b' | * | *");
  door.Push({"b2", "b3"});
  door.Relay("b2'", kC);
  EXPECT_TRUE(door.dossiers.Exposed() == AuthorSet{kB});
  door.Push({"a1", "b1", "c1", "d1", "a2", "c2", "d2", "a3", "c3", "d3", "c4", "a1'"});
  door.Push(door.Skip("c1", "d3"));
  EXPECT_TRUE(door.dossiers.Exposed() == AuthorSet({kA, kB, kC}));
}

TEST(Exposure, AnExposedAuthorsBlockIsTakenOnlyWhenNeeded) {
  Door door("* a' | * | b");
  door.Push({"a1", "a1'", "b1", "c1", "d1", "a2", "b2", "c2", "d2"});
  EXPECT_FALSE(door.Holds("a1'") || door.Holds("a2"));
  door.Push({"b3", "a2"});
  EXPECT_TRUE(door.Holds("b3"));
}

TEST(Admission, AnyValidDagGetsInWholeWhateverTheOrder) {
  for (const TestCommittee& committee : TestCommittees()) {
    Door door("", {.faults = committee.faults}, committee.validators);
    Random random(2);
    std::vector<Parcel> parcels = RandomDag(door.chain, 12, random);
    const int64_t whole = door.dag.size() + std::ssize(parcels);
    // Each pass stands for a timeout, after which the peers offer everything again.
    for (int pass = 0; pass < 8 && door.dag.size() < whole; ++pass) {
      std::ranges::shuffle(parcels, random);
      for (const Parcel& parcel : parcels) {
        door.admission.Offer(
            parcel, ValidatorId((parcel.message->author().value + 1) % committee.validators));
      }
      door.admission.OnStall();
    }
    EXPECT_EQ(door.dag.size(), whole) << committee.Name();
    EXPECT_EQ(door.admission.waiting().bytes(), 0);
    EXPECT_LE(door.dossiers.equivocators().Weight(), door.chain.faults().f);
  }
}

}  // namespace
}  // namespace bowhead
