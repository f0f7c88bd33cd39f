// What a simulated run shows.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/crypto.h"
#include "base/types.h"

namespace bowhead::sim {

// The rare paths that correct validators took. A test asserts on them to show that it bites.
enum class Path {
  kTimeout,
  kFetch,
  kCatchUp,
  kSweep,
  kBlockFetched,
  kSkipSent,
  kBootstrap,
  kRestart,
  kResumeAtAnchor,
  kWriteLost,
  kWriteFailed,
  kReproposal,
  kUnknownOutcome,
  kDeferral,
  kExposure,
  kTwinDelivered,
  kTwinLeader,
  kDeliveryAtFloor,
  kIndirectVerdict,
  kRoundsBuiltAtOnce,
  kScheduleChange,
  kRotationShrunk,
  kMessageRefused,
};
inline constexpr auto kPathNames =
    std::to_array<std::string_view>({"timeouts",          "fetches",
                                     "catch_up_fetches",  "sweep_fetches",
                                     "blocks_fetched",    "skips_sent",
                                     "bootstraps",        "restarts",
                                     "resumes_at_anchor", "writes_lost",
                                     "writes_failed",     "reproposals",
                                     "unknown_outcomes",  "deferrals",
                                     "exposures",         "twins_delivered",
                                     "twin_leaders",      "deliveries_at_floor",
                                     "indirect_verdicts", "rounds_built_at_once",
                                     "schedule_changes",  "rotations_shrunk",
                                     "messages_refused"});
static_assert(kPathNames.size() == static_cast<size_t>(Path::kMessageRefused) + 1);

struct Paths {
  int64_t& operator[](Path path) { return counts[static_cast<size_t>(path)]; }
  int64_t operator[](Path path) const { return counts[static_cast<size_t>(path)]; }
  Paths& operator+=(const Paths& other) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
    return *this;
  }
  bool operator==(const Paths&) const = default;

  std::array<int64_t, kPathNames.size()> counts{};
};

// All zero if there is no sample.
struct Latency {
  int64_t count = 0;
  Duration p50{0};
  Duration p99{0};
  Duration mean{0};

  bool operator==(const Latency&) const = default;
};

struct Measures {
  // From a submission to its receipt.
  Latency commit;
  // From the sending of a leader's block to its commit, at each correct validator.
  Latency leader;
  // The leader count at the end.
  int leaders = 0;

  bool operator==(const Measures&) const = default;
};

struct Result {
  // What a checker found, which ended the run.
  std::optional<std::string> violation;
  // The virtual time at the end.
  Duration elapsed{0};

  int64_t commits = 0;
  Round round;
  Digest ledger_digest{};
  Measures overall;
  // By Scenario::periods, each over its second half, when the schedule has had time to settle.
  std::vector<Measures> periods;

  Paths paths;
  // The most at any correct validator.
  int64_t blocks_held_max = 0;
  uint64_t waiting_bytes_max = 0;
  uint64_t message_bytes_max = 0;

  bool operator==(const Result&) const = default;
};

}  // namespace bowhead::sim
