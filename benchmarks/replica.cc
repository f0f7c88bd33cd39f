// One validator's CPU for a round in which every block leads: decoding and verifying each peer's
// block, a step after each, signing its own block and encoding what it stores and sends. The
// engine is in memory, so RocksDB and the network are left out.
#include "node/replica.h"

#include <benchmark/benchmark.h>

#include "sim/memory_engine.h"
#include "tests/support/test_chain.h"

namespace bowhead {
namespace {

constexpr ValidatorId kSelf(0);

class Rounds {
 public:
  Rounds(const std::string& rule, int validators)
      : chain_(validators, {.faults = {rule}, .leaders = validators}) {
    Store::Format(engine_, chain_, kSelf, /*suspect=*/false);
    store_.emplace(engine_, chain_, kSelf, 64 * limits::kMiB);
    replica_.emplace(chain_, kSelf, ReplicaOptions(), store_->Recover());
    for (const ValidatorId id : chain_.everyone()) below_.push_back(chain_.Genesis(id));
    for (const ValidatorId peer : peers_) {
      replica_->OnLink(peer, true);
      replica_->OnMessage(peer, Report{.commit_digest = chain_.id(), .tip = below_[peer.value]});
    }
    Step();
  }

  // The peers' work: their next blocks, each on the whole round below.
  void Prepare() {
    const std::vector<BlockRef> parents = below_;
    wires_.clear();
    for (const ValidatorId peer : peers_) {
      const Parcel block = chain_.Block({parents[0].round + 1, peer, {}, parents}, payload_);
      below_[peer.value] = block.message->top;
      wires_.emplace_back(peer, Flatten(Encode(block)));
    }
    below_[0] = own_;
  }

  void Play() {
    replica_->OnSubmit(++tickets_, payload_);
    for (const auto& [peer, wire] : wires_) {
      Message message = Decode(chain_, wire);
      CheckSignatures(chain_, message);
      replica_->OnMessage(peer, std::move(message));
      Step();
    }
  }

  bool in_step() const { return own_.round == below_[1].round + 1; }
  int64_t commits() const { return replica_->Status().state.index.value; }

 private:
  void Step() {
    for (bool again = true; again;) {
      now_ += std::chrono::microseconds(100);
      Effects effects = replica_->Step(now_, WallTime());
      for (const Send& send : effects.sends) benchmark::DoNotOptimize(Encode(send.message));
      std::vector<Parcel> own =
          Persist(*store_, chain_, sign_, {std::move(effects.batch)}, effects.proposal);
      store_->Prune();
      again = !own.empty();
      if (again) own_ = own.back().message->top;
      replica_->OnDurable(std::move(own));
    }
  }

  const TestChain chain_;
  const AuthorSet peers_ = chain_.everyone() - AuthorSet{kSelf};
  const Signer sign_ = chain_.SignerOf(kSelf);
  const Payload payload_ = Pack({std::string(512, 'x')});
  sim::MemoryEngine engine_;
  std::optional<Store> store_;
  std::optional<Replica> replica_;
  Instant now_;
  Ticket tickets_ = 0;
  BlockRef own_;
  std::vector<BlockRef> below_;
  std::vector<std::pair<ValidatorId, Bytes>> wires_;
};

void OneRound(benchmark::State& state) {
  const std::string rule(RuleCards()[state.range(0)]->name);
  Rounds rounds(rule, *LeastCommittee({rule}, static_cast<int>(state.range(1))));
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    rounds.Prepare();
    state.ResumeTiming();
    rounds.Play();
  }
  if (!rounds.in_step()) state.SkipWithError("the replica did not keep up");
  state.counters["commits"] = {static_cast<double>(rounds.commits()),
                               benchmark::Counter::kAvgIterations};
  state.SetLabel(rule);
}
// Enough rounds to take in checkpoints, schedule updates and a moving floor.
BENCHMARK(OneRound)
    ->ArgNames({"rule", "validators"})
    ->ArgsProduct({benchmark::CreateDenseRange(0, std::ssize(RuleCards()) - 1, 1), {100}})
    ->Args({0, 4})
    ->Args({0, 10})
    ->Iterations(400)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bowhead
