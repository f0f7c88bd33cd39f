// Runs scenarios under the simulator's checkers. A test adds what shows that its fault did bite.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/simulation.h"

namespace bowhead::sim {

using namespace std::chrono_literals;
using Kind = Fault::Kind;

inline AuthorSet Ids(std::initializer_list<int> numbers) {
  AuthorSet ids;
  for (const int number : numbers) ids.Insert(ValidatorId(number));
  return ids;
}

// About a hundred rounds on a jittery network.
inline Scenario Small(FaultRequest faults = {}, int validators = 4) {
  return {.validators = validators,
          .parameters = {.faults = std::move(faults),
                         .interval = 8,
                         .depth = 16,
                         .timeout = 60ms,
                         .heartbeat = 120ms},
          .duration = 2s,
          .delays = Uniform(10ms),
          .jitter = 10ms,
          .disk = 2ms};
}

inline Result Passing(const Scenario& scenario) {
  Result result = Simulate(scenario);
  EXPECT_EQ(result.violation.value_or(""), "") << Describe(scenario);
  EXPECT_GT(result.commits, 0);
  return result;
}

// The rare paths, summed over so many seeds.
inline Paths PathsOver(int seeds, Scenario scenario) {
  Paths paths;
  for (int seed = 1; seed <= seeds; ++seed) {
    scenario.seed = seed;
    paths += Passing(scenario).paths;
  }
  return paths;
}

// Each rule, at its smallest committee that tolerates a fault.
class EveryRule : public testing::TestWithParam<Scenario> {
 protected:
  // Nemo-Nemo tolerates no Byzantine validator, so it gets the scenario's other faults alone.
  bool Corrupt(const std::string& adversary) {
    if (ChainOf(scenario_).faults().f > 0) scenario_.adversary = adversary;
    return !scenario_.adversary.empty();
  }
  AuthorSet Everyone() const { return AuthorSet::FirstN(scenario_.validators); }

  Scenario scenario_ = GetParam();
};

inline void PrintTo(const Scenario& scenario, std::ostream* out) { *out << Describe(scenario); }

}  // namespace bowhead::sim
