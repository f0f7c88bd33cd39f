#include "sim/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "config/units.h"
#include "node/peers.h"
#include "sim/adversary.h"

namespace bowhead::sim {
namespace {

using Kind = Fault::Kind;

constexpr auto kFaultNames = std::to_array<std::string_view>(
    {"crash", "power-loss", "wipe", "old-copy", "fail-writes", "freeze", "slow-disk", "clock-ahead",
     "clock-behind", "partition", "mute", "loss", "slow", "asynchrony", "reorder"});
static_assert(kFaultNames.size() == static_cast<size_t>(Kind::kReorder) + 1);

// Without a delay, rounds would pass and time would not.
constexpr Duration kDelayMin = std::chrono::microseconds(10);

void CheckTime(std::string_view name, Duration value, Duration least = {}) {
  if (value < least || value > kTimeMax) {
    throw UsageError("{} must be from {} to {}", name, FormatDuration(least),
                     FormatDuration(kTimeMax));
  }
}

void CheckMembers(std::string_view what, const AuthorSet& named, const Chain& chain) {
  if (const AuthorSet strangers = named - chain.everyone(); !strangers.empty()) {
    throw UsageError("{} names {}, but the committee has only validators 0 to {}", what,
                     NameValidators(strangers), chain.size() - 1);
  }
}

void CheckAdversary(const Scenario& scenario, const Chain& chain) {
  if (scenario.adversary.empty()) return;
  FindAdversary(scenario.adversary);
  CheckMembers("corrupt", scenario.corrupt, chain);
  if (const int wanted = std::max(scenario.corrupt.Weight(), 1); wanted > chain.faults().f) {
    throw UsageError(
        "the adversary needs {} of the validators, but {} with n = {} tolerates {} Byzantine: "
        "choose another rule, more validators or no adversary",
        wanted, chain.parameters().faults.rule, chain.size(), chain.faults().f);
  }
}

std::string Describe(const Fault& fault) {
  std::string text = fmt::format("{}: {}", kFaultNames[static_cast<size_t>(fault.kind)],
                                 NameValidators(fault.validators));
  if (!fault.peers.empty()) text += " to " + NameValidators(fault.peers);
  if (fault.by != Duration(0)) text += " by " + FormatDuration(fault.by);
  if (fault.percent != 0) text += fmt::format(" at {}%", fault.percent);
  text += " from " + FormatDuration(fault.from);
  if (fault.until != kForever) text += " until " + FormatDuration(fault.until);
  if (!fault.noticed) text += ", unnoticed";
  if (fault.restored) text += ", restored";
  return text;
}

}  // namespace

bool Fault::Covers(ValidatorId sender, ValidatorId receiver) const {
  const auto joins = [&](ValidatorId near, ValidatorId far) {
    if (!validators.Contains(near)) return false;
    return peers.empty() ? !Cuts() || !validators.Contains(far) : peers.Contains(far);
  };
  return joins(sender, receiver) || (kind != Kind::kMute && joins(receiver, sender));
}

std::span<const std::string_view> FaultNames() { return kFaultNames; }

// A model of two American regions, a European one and two in the Asia-Pacific, in milliseconds.
DelayMatrix FiveRegions() {
  constexpr std::array<std::array<int, 5>, 5> kDelays{{{1, 32, 45, 75, 100},
                                                       {32, 1, 72, 50, 70},
                                                       {45, 72, 1, 112, 125},
                                                       {75, 50, 112, 1, 55},
                                                       {100, 70, 125, 55, 1}}};
  DelayMatrix matrix;
  for (const auto& row : kDelays) {
    matrix.emplace_back();
    for (const int delay : row) matrix.back().emplace_back(std::chrono::milliseconds(delay));
  }
  return matrix;
}

Duration Scenario::DelayMax() const {
  Duration most{0};
  for (const auto& row : delays) most = std::max(most, std::ranges::max(row));
  return most + jitter;
}

Duration Scenario::CalmFrom() const {
  Duration calm{0};
  for (const Fault& fault : faults) {
    calm = std::max(calm, fault.until == kForever ? fault.from : fault.until);
  }
  return calm;
}

Chain ChainOf(const Scenario& scenario) {
  CheckRange("validators", scenario.validators, 1, limits::kValidatorsMax);
  Committee committee{.parameters = scenario.parameters};
  for (int64_t id = 0; id < scenario.validators; ++id) {
    committee.members.push_back({.public_key = Hasher("bowhead/sim/key").Add(id).Finish()});
  }
  Chain chain(std::move(committee));

  CheckTime("duration", scenario.duration, std::chrono::milliseconds(1));
  CheckTime("jitter", scenario.jitter);
  CheckTime("disk", scenario.disk);
  for (const auto& row : scenario.delays) {
    for (const Duration delay : row) CheckTime("delay", delay, kDelayMin);
  }
  CheckRange("load", scenario.load, 0, kLoadMax);
  CheckRange("intensity", scenario.intensity, 1, kIntensityMax);
  CheckRange("tx_size", scenario.transaction_bytes, sizeof(uint64_t), limits::kTransactionBytesMax);
  CheckAdversary(scenario, chain);
  for (const Fault& fault : scenario.faults) {
    CheckMembers("a fault", fault.validators | fault.peers, chain);
  }
  return chain;
}

Roles::Roles(const Scenario& scenario, const Chain& chain) {
  if (!scenario.adversary.empty()) {
    byzantine = !scenario.corrupt.empty()
                    ? scenario.corrupt
                    : chain.everyone() - AuthorSet::FirstN(chain.size() - chain.faults().f);
  }
  correct = chain.everyone() - byzantine;

  AuthorSet unreliable = byzantine;
  for (const Fault& fault : scenario.faults) {
    const bool stops = fault.Stops() || fault.kind == Kind::kFailWrites;
    if (stops) unreliable = unreliable | fault.validators;
    if (fault.LosesData()) amnesic = amnesic | fault.validators;
    if (fault.until == kForever &&
        (stops || fault.kind == Kind::kFreeze || (fault.Cuts() && fault.peers.empty()))) {
      gone = gone | fault.validators;
    }
  }
  if (unreliable.Weight() < 2) amnesic = {};
}

std::string Describe(const Scenario& scenario) {
  const Chain chain = ChainOf(scenario);
  const std::string network = scenario.delays.size() == 1
                                  ? "delay " + FormatDuration(scenario.delays[0][0])
                                  : fmt::format("{} regions", scenario.delays.size());
  std::string text =
      fmt::format("{}\nseed {}, {} at {} tx/s, {}, jitter {}, disk {}\n", chain.summary(),
                  scenario.seed, FormatDuration(scenario.duration), scenario.load, network,
                  FormatDuration(scenario.jitter), FormatDuration(scenario.disk));
  if (!scenario.adversary.empty()) {
    text += fmt::format("{}: {}\n", scenario.adversary,
                        NameValidators(Roles(scenario, chain).byzantine));
  }
  for (const Fault& fault : scenario.faults) text += Describe(fault) + '\n';
  return text;
}

}  // namespace bowhead::sim
