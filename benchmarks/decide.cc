// The committer alone, and `dag decide`, on full rounds in which every block leads.
#include <benchmark/benchmark.h>

#include "inspect/dag_file.h"

namespace bowhead {
namespace {

Window FullWindow(const RuleCard& card, int least, int64_t rounds) {
  const FaultRequest request{std::string(card.name)};
  Window window{.rule = &card, .faults = ResolveFaults(*LeastCommittee(request, least), request)};
  BlockSet below;
  for (Round round; round.value < rounds; ++round) {
    std::vector<WindowBlock>& blocks = window.rounds.emplace_back();
    for (const ValidatorId id : AuthorSet::FirstN(window.faults.n)) {
      blocks.push_back({.ref = {round, id}, .parents = below});
      window.slots.push_back({round, id});
    }
    for (size_t position = 0; position < blocks.size(); ++position) below.Insert(position);
  }
  return window;
}

void DecideEverySlot(benchmark::State& state) {
  const RuleCard& card = *RuleCards()[state.range(0)];
  const Window window = FullWindow(card, static_cast<int>(state.range(1)), 64);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(Decide(window));
  state.SetItemsProcessed(state.iterations() * std::ssize(window.slots));
  state.SetLabel(std::string(card.name));
}
BENCHMARK(DecideEverySlot)
    ->ArgNames({"rule", "validators"})
    ->ArgsProduct({benchmark::CreateDenseRange(0, std::ssize(RuleCards()) - 1, 1), {10, 100}})
    ->Unit(benchmark::kMicrosecond);

void DecideOneFile(benchmark::State& state) {
  const std::string file =
      ToJson(FullWindow(FindRule("mysticeti"), static_cast<int>(state.range(0)), state.range(1)));
  for ([[maybe_unused]] auto _ : state) {
    const Window window = ParseWindow(file);
    benchmark::DoNotOptimize(ToJson(window, Decide(window)));
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(file));
}
BENCHMARK(DecideOneFile)
    ->ArgNames({"validators", "rounds"})
    ->Args({4, 256})
    ->Args({4, 2560})
    ->Args({100, 20})
    ->Args({100, 200})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bowhead
