#include "cli/testnet_committee.h"

#include <algorithm>
#include <fstream>
#include <thread>

#include "config/files.h"
#include "config/units.h"

namespace bowhead {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPollPatience = 1s;
constexpr auto kStartPatience = 120s;
constexpr auto kStopPatience = 10s;

std::string LastLine(const std::filesystem::path& log) {
  std::ifstream file(log);
  std::string last = "nothing";
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) last = line;
  }
  return last;
}

}  // namespace

Testnet::Testnet(const TestnetOptions& options) : directory_(options) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  for (const TestnetDirectory::Node& node : directory_.nodes()) {
    std::vector<std::string> command = {program, "run", "--config", node.config};
    if (options.retain) {
      const uint64_t bytes = At("--retain", [&] { return ParseBudget(*options.retain); });
      command.insert(command.end(), {"--retain", FormatSize(bytes)});
    }
    validators_.emplace_back(node, std::move(command));
  }
}

Testnet::~Testnet() {
  for (Validator& validator : validators_) validator.process.AskToStop();
  const Clock::time_point end = Clock::now() + kStopPatience;
  for (Validator& validator : validators_) {
    while (!validator.process.Ending() && Clock::now() < end) std::this_thread::sleep_for(10ms);
  }
}

std::vector<Client> Testnet::Clients() const {
  std::vector<Client> clients;
  clients.reserve(validators_.size());
  for (const Validator& validator : validators_) clients.push_back(validator.client);
  return clients;
}

bool Testnet::WaitUntilReady(StopSignals& signals) {
  const Clock::time_point end = Clock::now() + kStartPatience;
  while (signals.Sleep(50ms)) {
    const Statuses statuses = Poll();
    CheckAlive();
    const auto late = std::ranges::find_if(
        statuses, [](const auto& status) { return !status || !status->ready(); });
    if (late == statuses.end()) return true;
    if (Clock::now() > end) {
      const size_t id = late - statuses.begin();
      throw Error("validator {} is not ready after {} s. It last logged: {}", id,
                  kStartPatience.count(), LastLine(validators_[id].log));
    }
  }
  return false;
}

void Testnet::CheckAlive() {
  for (size_t id = 0; id < validators_.size(); ++id) {
    if (const auto& ending = validators_[id].process.Ending()) {
      throw Error("validator {} {}. It last logged: {}", id, *ending,
                  LastLine(validators_[id].log));
    }
  }
}

Statuses Testnet::Poll() const {
  std::vector<Call> calls;
  calls.reserve(validators_.size());
  for (const Validator& validator : validators_) {
    calls.push_back(validator.client.Open(kGetStatus, v1::GetStatusRequest()));
  }
  const Clock::time_point end = Clock::now() + kPollPatience;
  Statuses statuses;
  for (Call& call : calls) {
    // An answer that came while a silent validator used up the time still needs a moment.
    const Duration patience = std::max<Duration>(ceil<Duration>(end - Clock::now()), 100ms);
    try {
      v1::Status status;
      statuses.push_back(call.Receive(status, patience) ? std::optional(status) : std::nullopt);
    } catch (const CallError&) {
      statuses.emplace_back();
    }
  }
  return statuses;
}

}  // namespace bowhead
