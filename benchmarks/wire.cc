// What a node does to each request and each block before its core sees them.
#include <benchmark/benchmark.h>

#include "consensus/message.h"
#include "tests/support/test_chain.h"

namespace bowhead {
namespace {

Payload Transactions(int64_t count, int64_t size) {
  return Pack(std::vector(count, std::string(size, 'x')));
}

void ParseOneRequest(benchmark::State& state) {
  const Payload request = Transactions(state.range(0), state.range(1));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(ParseRequest(request.bytes));
  state.SetItemsProcessed(state.iterations() * request.count);
}
BENCHMARK(ParseOneRequest)->ArgNames({"count", "bytes"})->ArgsProduct({{1, 1000}, {32, 512}});

void DecodeAndVerifyOneBlock(benchmark::State& state) {
  const TestChain chain(static_cast<int>(state.range(0)));
  BlockHeader header{.round = Round(1000)};
  for (const ValidatorId id : chain.everyone()) header.parents.push_back({Round(999), id});
  const Bytes wire = Flatten(Encode(chain.Block(header, Transactions(state.range(1), 512))));
  for ([[maybe_unused]] auto _ : state) CheckSignatures(chain, Decode(chain, wire));
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(wire.size()));
}
BENCHMARK(DecodeAndVerifyOneBlock)
    ->ArgNames({"validators", "transactions"})
    ->ArgsProduct({{4, 100}, {0, 500}});

}  // namespace
}  // namespace bowhead
