// Seeded properties over random DAGs, under every rule.
#include <set>

#include "consensus/codec.h"
#include "tests/consensus/helpers.h"
#include "tests/consensus/random_dag.h"

namespace bowhead {
namespace {

using ::testing::IsSupersetOf;

class Agreement : public ::testing::TestWithParam<TestCommittee> {
 protected:
  // So shallow that the floor and the schedule move many times in a short DAG.
  const TestChain chain_{GetParam().validators,
                         {.faults = GetParam().faults, .interval = 5, .depth = 7}};
};

// Decides every slot after each block, and checks every verdict against those of earlier views.
class Views {
 public:
  Views(const Chain& chain, int rounds, int leaders) : chain_(chain) {
    Schedule schedule = InitialCheckpoint(chain).state.schedule;
    for (Round round(1); round.value <= rounds; ++round) {
      for (int i = 0; i < leaders; ++i) slots_.push_back(schedule.SlotAt(chain, round, i));
    }
    agreed_.resize(slots_.size());
  }

  // Returns which slots were decided in the end.
  std::vector<bool> Replay(const std::vector<Parcel>& arrival, std::set<Route>& routes) {
    Dag dag(chain_);
    Committer committer(dag, chain_.rule());
    for (const Slot& slot : slots_) committer.Append(slot);
    std::vector<bool> decided(slots_.size());
    for (const Parcel& parcel : arrival) {
      InsertBlock(dag, parcel);
      for (size_t i = 0; i < slots_.size() && slots_[i].round <= dag.highest(); ++i) {
        if (decided[i]) continue;
        const auto verdict = committer.Decide(i);
        if (!verdict) continue;
        decided[i] = true;
        routes.insert(verdict->route);
        if (!agreed_[i]) agreed_[i] = verdict;
        EXPECT_TRUE(verdict->block == agreed_[i]->block) << "slot " << i;
      }
    }
    return decided;
  }

 private:
  const Chain& chain_;
  std::vector<Slot> slots_;
  std::vector<std::optional<Verdict>> agreed_;
};

TEST_P(Agreement, AnyTwoViewsGiveASlotTheSameVerdict) {
  constexpr int kRounds = 16;
  std::set<Route> routes;
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<Parcel> parcels = RandomDag(chain_, kRounds, random);
    Views views(chain_, kRounds, 1 + seed % 3);
    const std::vector<bool> decided = views.Replay(parcels, routes);
    for (int view = 0; view < 3; ++view) {
      EXPECT_EQ(views.Replay(RandomArrival(parcels, random), routes), decided);
    }
  }
  // In a wave of five a block reaches nearly all or nearly none, so indirect verdicts are rare.
  const Route skip = chain_.rule().wave == 5 ? Route::kDirectSkip : Route::kIndirectSkip;
  EXPECT_THAT(routes, IsSupersetOf({Route::kDirectCommit, skip}));
}

void Receive(Ledger& ledger, const std::vector<Parcel>& arrival) {
  for (const Parcel& parcel : arrival) {
    if (!ledger.dag.Satisfies(parcel.message->top)) InsertBlock(ledger.dag, parcel);
    ledger.Drain();
  }
}

TEST_P(Agreement, TheLedgerDoesNotDependOnTheOrderOfArrival) {
  size_t commits = 0;
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<Parcel> parcels = RandomDag(chain_, 40, random);
    Ledger one(chain_);
    Ledger other(chain_);
    Receive(one, parcels);
    Receive(other, RandomArrival(parcels, random));
    // The state holds the digest of the whole ledger, and the schedule.
    EXPECT_TRUE(one.sequencer.state() == other.sequencer.state());

    std::set<BlockRef> delivered;
    for (const CommitPtr& commit : other.commits) {
      for (const DeliveredBlock& block : commit->blocks) {
        EXPECT_TRUE(delivered.insert(block.ref).second && block.ref.round > commit->floor);
      }
    }
    commits += one.commits.size();
  }
  EXPECT_GT(commits, 40);
}

TEST_P(Agreement, ResumingFromAnyIndexGivesTheSameLedger) {
  size_t resumed_count = 0;
  for (int seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const std::vector<Parcel> parcels = RandomDag(chain_, 30, random);
    // Several leaders and a back-off, so that checkpoints also fall within an anchor's round.
    Checkpoint start = InitialCheckpoint(chain_);
    start.state.schedule.leaders = 3;
    start.state.schedule.backoff = seed;
    start.state.position = 2;
    Ledger whole(chain_, start);
    for (const Parcel& parcel : parcels) InsertBlock(whole.dag, parcel);
    std::vector<v1::Checkpoint> checkpoints;
    while (const auto decision = whole.sequencer.Next()) {
      if (!decision->commit) continue;
      ToProto(Checkpoint{whole.sequencer.state(), whole.dag.Delivered()},
              &checkpoints.emplace_back());
    }

    for (const v1::Checkpoint& checkpoint : checkpoints) {
      Ledger resumed(chain_, FromProto(chain_, checkpoint));
      Receive(resumed, parcels);
      EXPECT_TRUE(resumed.sequencer.state() == whole.sequencer.state() &&
                  resumed.dag.Delivered() == whole.dag.Delivered())
          << "seed " << seed << ", index " << checkpoint.state().index();
    }
    resumed_count += checkpoints.size();
  }
  EXPECT_GT(resumed_count, 10);
}

INSTANTIATE_TEST_SUITE_P(EveryRule, Agreement, ::testing::ValuesIn(TestCommittees()),
                         [](const auto& test) { return test.param.Name(); });

}  // namespace
}  // namespace bowhead
