#include "cli/bench_trial.h"

#include <unistd.h>

#include "client/subscribers.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// How long after the window receipts are waited for.
constexpr auto kDrainPatience = 10s;

void Pass(Seconds time, const BenchTarget& target, StopSignals& signals) {
  if (!signals.Sleep(time)) throw Error("stopped by a signal before the measurement was over");
  if (target.testnet != nullptr) target.testnet->CheckAlive();
}

struct Sample {
  Sample(const BenchTarget& target, const Subscribers& subscribers)
      : own_cpu(CpuTime(getpid())), read(subscribers.progress()) {
    if (target.testnet == nullptr) return;
    for (const auto& validator : target.testnet->validators()) {
      nodes_cpu += CpuTime(validator.process.pid());
    }
  }

  Seconds own_cpu;
  Seconds nodes_cpu{0};
  Subscribers::Progress read;
};

}  // namespace

Trial RunTrial(const BenchTarget& target, const LoadOptions& options, StopSignals& signals) {
  const Seconds duration = *options.duration;
  const Subscribers subscribers(target.subscribers, Subscribers::Range::kLive);
  Load load(target.submitters, options);
  Pass(options.warm_up, target, signals);
  const Sample before(target, subscribers);
  Pass(duration, target, signals);
  const Sample after(target, subscribers);
  const Clock::time_point end = Clock::now() + kDrainPatience;
  while (!load.Drained() && Clock::now() < end) Pass(20ms, target, signals);

  Trial trial{.rate = options.rate,
              .duration = duration,
              .tally = load.TakeTally(),
              .own_cpu = after.own_cpu - before.own_cpu};
  if (target.testnet != nullptr) trial.nodes_cpu = after.nodes_cpu - before.nodes_cpu;
  if (!target.subscribers.empty()) {
    const int64_t read = after.read.transactions - before.read.transactions;
    trial.live = {read / duration.count() / target.subscribers.size(), after.read.failed};
  }
  return trial;
}

Reading Replay(const BenchTarget& target, StopSignals& signals) {
  const Clock::time_point start = Clock::now();
  const Subscribers subscribers(target.subscribers, Subscribers::Range::kHeld);
  while (subscribers.progress().reading > 0) Pass(5ms, target, signals);
  const Seconds time = Clock::now() - start;
  const Subscribers::Progress read = subscribers.progress();
  return {read.transactions / time.count() / target.subscribers.size(), read.failed};
}

}  // namespace bowhead
