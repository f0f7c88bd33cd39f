#include <fmt/format.h>

#include <memory>

#include "cli/output.h"
#include "cli/testnet_committee.h"
#include "cli/testnet_view.h"
#include "client/agreement.h"
#include "client/load.h"
#include "consensus/payload.h"

namespace bowhead {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds kRefreshInterval{1};

struct Options {
  TestnetOptions testnet;
  double load = 20;
  std::optional<Duration> duration;
  bool json = false;
};

// Numbered lines of text, which read well in `tail`.
LoadOptions TextLoad(double rate) {
  const auto make_request = [number = int64_t{0}](int64_t count) mutable {
    std::string packed;
    for (int64_t i = 0; i < count; ++i) AppendTransaction(packed, fmt::format("load {}", ++number));
    return Bytes(std::move(packed));
  };
  return {.rate = rate, .make_request = make_request, .transaction_bytes = 24};
}

void Watch(Testnet& testnet, const Options& options, StopSignals& signals) {
  TestnetView view(testnet, options.json);
  view.ShowStart(testnet.Poll());
  std::optional<Load> load;
  if (options.load > 0) load.emplace(testnet.Clients(), TextLoad(options.load));

  const Clock::time_point start = Clock::now();
  const Seconds end = options.duration ? Seconds(*options.duration) : Seconds::max();
  Seconds uptime{0};
  while (uptime < end && signals.Sleep(std::min(kRefreshInterval, end - uptime))) {
    TestnetView::Moment moment{.statuses = testnet.Poll()};
    moment.uptime = Clock::now() - start;
    if (load) {
      const LoadTally tally = load->TakeTally();
      moment.tps = tally.received / (moment.uptime - uptime).count();
      moment.latency = tally.latencies.Percentile(50);
    }
    uptime = moment.uptime;
    view.Show(moment);
  }
}

std::optional<std::string> DigestAt(const Client& client, uint64_t index) {
  v1::SubscribeRequest request;
  request.set_from_index(index);
  try {
    return client.Ask<v1::CommitPiece>(kSubscribe, request).digest();
  } catch (const CallError& error) {
    if (error.kind() == CallError::Kind::kPruned) return std::nullopt;
    throw;
  }
}

void CheckLedgers(Testnet& testnet, bool json) {
  const Statuses statuses = testnet.Poll();
  auto& validators = testnet.validators();
  std::vector<LedgerHead> heads;
  std::vector<int> unchecked;
  std::vector<int> left_running;
  for (int id = 0; id < std::ssize(statuses); ++id) {
    if (!statuses[id]) {
      unchecked.push_back(id);
      continue;
    }
    heads.push_back({id, statuses[id]->commit_index(), statuses[id]->commit_digest()});
    if (validators[id].process.Ending()) left_running.push_back(id);
  }
  if (heads.empty()) {
    testnet.CheckAlive();
    throw Error("no validator answers, so the ledgers cannot be compared");
  }
  const Agreement agreement = CompareLedgers(
      heads, [&](int id, uint64_t index) { return DigestAt(validators[id].client, index); });
  unchecked.insert(unchecked.end(), agreement.unknown.begin(), agreement.unknown.end());

  const std::string directory = testnet.directory().path();
  if (!agreement.differing.empty() || !left_running.empty()) testnet.directory().Keep();
  if (!agreement.differing.empty()) {
    throw Error("the ledger of validator {} differs from that of {}; please report this, with {}",
                agreement.longest.validator, fmt::join(agreement.differing, ", "), directory);
  }
  if (json) {
    return PrintLine(Json()
                         .Set("event", "checked")
                         .Set("commit_index", agreement.longest.index)
                         .Set("commit_digest", ToHex(agreement.longest.digest))
                         .Set("agreeing", agreement.agreeing)
                         .Set("unchecked", unchecked)
                         .Set("left_running", left_running)
                         .Dump());
  }
  PrintLine(fmt::format("\nThe ledgers agree on {} of {} validators. The longest has {} commits.",
                        agreement.agreeing.size(), statuses.size(), agreement.longest.index));
  for (const int id : unchecked) {
    PrintLine(fmt::format("Validator {} is down or too far behind to be compared.", id));
  }
  for (const int id : left_running) {
    PrintLine(
        fmt::format("Validator {} was restarted by hand, so it runs on in {}", id, directory));
  }
}

void Run(const Options& options) {
  if (options.load != 0) CheckRate("--load", options.load);
  StopSignals signals;
  Testnet testnet(options.testnet);
  if (!testnet.WaitUntilReady(signals)) return;
  Watch(testnet, options, signals);
  CheckLedgers(testnet, options.json);
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Option("--load", options->load, "Transactions a second to submit, or 0 for none")
      .Option("--duration", options->duration, "Stop after this long (default: at Ctrl-C)")
      .Flag("--json", options->json, "Print JSON objects: the start, each second, and the check");
  options->testnet.Define(command);
  command.Example("bowhead testnet --validators 4 --rule finwhale --duration 30s")
      .Action([options] { Run(*options); });
}

const Registration kRegistration(10, "testnet", "Run a committee on this machine", Define);

}  // namespace
}  // namespace bowhead
