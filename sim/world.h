#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "sim/audit.h"
#include "sim/random.h"
#include "sim/simulation.h"
#include "sim/timeline.h"

namespace bowhead::sim {

// Signatures are not checked, as only an adversary could forge one, and ours use their own keys.
inline Signature SignTrivially(const Digest& /*digest*/) { return {}; }

// What the parts of one run share.
struct World {
  World(const Scenario& scenario, Log log)
      : scenario(scenario),
        chain(ChainOf(scenario)),
        roles(scenario, chain),
        random(scenario.seed),
        audit(scenario, chain, timeline),
        log(std::move(log)) {}

  void Say(ValidatorId validator, std::string_view text) const {
    if (log) log(timeline.now(), validator, text);
  }
  // What a correct clock shows.
  WallTime Wall() const {
    constexpr std::chrono::sys_days kStart = std::chrono::year(2030) / 1 / 1;
    return kStart + std::chrono::floor<std::chrono::milliseconds>(timeline.now());
  }

  const Scenario& scenario;
  const Chain chain;
  const Roles roles;
  Timeline timeline;
  Random random;
  Audit audit;
  // The faults that are in force.
  std::vector<const Fault*> faults;
  const Log log;
};

}  // namespace bowhead::sim
