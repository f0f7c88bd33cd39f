#include <unistd.h>

#include <algorithm>
#include <memory>
#include <random>

#include "cli/bench_report.h"
#include "cli/bench_trial.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "client/peak.h"
#include "client/random_transactions.h"
#include "config/committee_file.h"
#include "config/units.h"
#include "network/listener.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortWarmUp = 500ms;
constexpr Duration kShortDuration = 1500ms;
// Low enough that pruning is part of what is measured.
constexpr const char* kRetainDefault = "256MiB";

struct Options {
  std::optional<double> rate;
  Size transaction{512};
  Duration duration = 10s;
  Duration warm_up = 2s;
  Duration p99_max = 250ms;
  std::vector<std::string> nodes;
  TlsOption tls;
  std::optional<int> clients;
  bool unary = false;
  bool one_node = false;
  int subscribers = 0;
  bool replay = false;
  bool json = false;
  TestnetOptions testnet{.retain = kRetainDefault, .any_ports = true};
};

void Check(const Options& options, const Command& command) {
  if (options.rate) CheckRate("--rate", *options.rate);
  CheckRange("--tx-size", options.transaction.bytes, RandomTransactions::kBytesMin,
             limits::kTransactionBytesMax);
  CheckRange("--clients", options.clients.value_or(1), 1, limits::kClientConnectionsMax);
  CheckRange("--subscribers", options.subscribers, options.replay ? 1 : 0, limits::kSubscribersMax);
  if (options.duration < 100ms || options.duration + options.warm_up > 24h) {
    throw UsageError("--duration must be at least 100ms, and at most a day with the warm-up");
  }
  if (options.nodes.empty()) {
    if (options.tls.directory)
      throw UsageError("--tls needs --node: a fresh testnet asks for none");
    return;
  }
  for (const std::string_view key : CommitteeKeysAnd({"dir", "base_port", "retain"})) {
    std::string option = fmt::format("--{}", key);
    std::ranges::replace(option, '_', '-');
    if (command.Given(option)) {
      throw UsageError("{} describes a fresh testnet; leave out either it or --node", option);
    }
  }
}

// Each has a connection of its own, which is open by the time this returns.
std::vector<Client> Connect(const std::vector<std::string>& addresses, int count,
                            const std::optional<TlsCredentials>& tls) {
  std::vector<Client> clients;
  clients.reserve(count);
  for (int i = 0; i < count; ++i) {
    clients.emplace_back(addresses[i % addresses.size()], tls).GetStatus();
  }
  return clients;
}

BenchTarget Aim(const Options& options, Testnet* testnet) {
  std::vector<std::string> addresses = options.nodes;
  if (testnet != nullptr) {
    for (const Client& client : testnet->Clients()) addresses.push_back(client.address());
  }
  if (options.one_node) addresses.resize(1);
  const std::optional<TlsCredentials> tls = options.tls.Load();
  return {Connect(addresses, options.clients.value_or(addresses.size()), tls),
          Connect(addresses, options.subscribers, tls), testnet};
}

BenchReport Measure(const Options& options, const BenchTarget& target, StopSignals& signals) {
  std::random_device random;
  RandomTransactions transactions(options.transaction.bytes,
                                  std::uniform_int_distribution<uint64_t>()(random));
  const auto run = [&](double rate, TrialLength length) {
    const bool full = length == TrialLength::kFull;
    return RunTrial(
        target,
        {.rate = rate,
         .make_request = std::ref(transactions),
         .transaction_bytes = options.transaction.bytes,
         .unary = options.unary,
         .warm_up = full ? options.warm_up : std::min(options.warm_up, kShortWarmUp),
         .duration = full ? options.duration : std::min(options.duration, kShortDuration)},
        signals);
  };
  if (options.rate) return {run(*options.rate, TrialLength::kFull)};

  std::optional<BenchReport> report;
  FindPeak([&](double rate, TrialLength length) {
    Trial trial = run(rate, length);
    const std::optional<Seconds> p99 = trial.tally.latencies.Percentile(99);
    const TrialOutcome outcome{
        p99 && *p99 <= options.p99_max && trial.tally.latencies.count() == trial.tally.offered,
        trial.tps()};
    fmt::print(stderr, "offered {} tx/s for {:g} s: {:.0f} tx/s, p99 {}, {}\n", rate,
               trial.duration.count(), trial.tps(),
               p99 ? fmt::format("{} ms", *InMilliseconds(p99)) : "-",
               outcome.sustained ? "sustained" : "not sustained");
    report = {.trial = std::move(trial), .sustained = outcome.sustained};
    return outcome;
  });
  return std::move(*report);
}

void Run(const Options& options) {
  // A thousand clients need more descriptors than the usual soft limit.
  RaiseDescriptorLimit();
  StopSignals signals;
  std::optional<Testnet> testnet;
  if (options.nodes.empty() && !testnet.emplace(options.testnet).WaitUntilReady(signals)) {
    throw Error("stopped by a signal before the testnet was ready");
  }
  const BenchTarget target = Aim(options, testnet ? &*testnet : nullptr);
  BenchReport report = Measure(options, target, signals);
  if (options.replay) report.replay = Replay(target, signals);

  report.transaction_bytes = options.transaction.bytes;
  report.own_peak_bytes = PeakResidentBytes(getpid());
  if (testnet) {
    for (const auto& validator : testnet->validators()) {
      report.node_peak_bytes =
          std::max(report.node_peak_bytes.value_or(0), PeakResidentBytes(validator.process.pid()));
    }
  }
  Print(options.json ? report.AsJson() : report.AsText());

  const LoadTally& tally = report.trial.tally;
  if (!tally.error.empty()) fmt::print(stderr, "the last error was: {}\n", tally.error);
  if (tally.received == 0) throw Error("no receipt came while measuring; see `bowhead status`");
  if (report.sustained == false) {
    throw Error("found no rate that is sustained; raise --p99-max, or choose a --rate");
  }
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Option("--rate", options->rate, "Transactions a second (default: find the peak)")
      .Option("--tx-size", options->transaction, "Size of each transaction")
      .Option("--duration", options->duration, "How long to measure")
      .Option("--warm-up", options->warm_up, "How long to send before measuring")
      .Option("--p99-max", options->p99_max, "The peak is the highest rate with a p99 within this")
      .Option("--node", options->nodes, "Client addresses to load (default: a fresh testnet)")
      .Option("--clients", options->clients, "Connections that submit (default: one a node)")
      .Flag("--unary", options->unary, "Each client makes one Submit call at a time")
      .Flag("--one-node", options->one_node, "Put all load on the first node")
      .Option("--subscribers", options->subscribers, "Connections that read the ledger meanwhile")
      .Flag("--replay", options->replay, "Afterwards, time the subscribers reading from disk")
      .Flag("--json", options->json, "Print one JSON object");
  options->tls.Define(command);
  options->testnet.Define(command);
  command.Example("bowhead bench --rate 10000 --tx-size 512 --duration 10s")
      .Action([options, command] {
        Check(*options, command);
        Run(*options);
      });
}

const Registration kRegistration(60, "bench", "Measure throughput and latency", Define);

}  // namespace
}  // namespace bowhead
