// All that decides a simulated run. docs/simulator.md describes each setting.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/validators.h"
#include "config/committee.h"
#include "consensus/chain.h"

namespace bowhead::sim {

inline constexpr Duration kForever = Duration::max();
inline constexpr Duration kTimeMax = std::chrono::hours(24);
inline constexpr int kLoadMax = 100'000;
inline constexpr int kIntensityMax = 10'000;

struct Fault {
  enum class Kind {
    // These stop the process, which starts again when the fault ends.
    kCrash,
    kPowerLoss,
    kWipe,
    kOldCopy,
    // These act on a running process.
    kFailWrites,
    kFreeze,
    kSlowDisk,
    kClockAhead,
    kClockBehind,
    // These act on the links of the validators.
    kPartition,
    kMute,
    kLoss,
    kSlow,
    kAsynchrony,
    kReorder,
  };

  Kind kind = Kind::kCrash;
  AuthorSet validators;
  Duration from{0};
  Duration until = kForever;
  // The delay, the clock's error, or the age of the old copy.
  Duration by{0};
  // Of the messages, for a loss.
  int percent = 0;
  // The other end of the links. Empty means all others.
  AuthorSet peers;
  // Whether the ends of a partitioned link see it go down.
  bool noticed = true;
  // Whether an old copy is started with --restored. If not, only the signed-round record tells.
  bool restored = false;

  bool Stops() const { return kind <= Kind::kOldCopy; }
  bool LosesData() const { return kind == Kind::kWipe || kind == Kind::kOldCopy; }
  bool Cuts() const { return kind == Kind::kPartition || kind == Kind::kMute; }
  // Whether `by` means anything.
  bool HasAmount() const {
    return kind == Kind::kOldCopy || kind >= Kind::kSlow ||
           (kind >= Kind::kSlowDisk && kind <= Kind::kClockBehind);
  }
  // Whether it acts on the messages from `sender` to `receiver`.
  bool Covers(ValidatorId sender, ValidatorId receiver) const;
};

// By Fault::Kind.
std::span<const std::string_view> FaultNames();

// A stretch of the run that is measured on its own. It lasts until the next one.
struct Period {
  std::string name;
  Duration from{0};
};

// One-way delays between regions. Validator i is in region i modulo their number.
using DelayMatrix = std::vector<std::vector<Duration>>;
inline DelayMatrix Uniform(Duration delay) { return {{delay}}; }
DelayMatrix FiveRegions();

struct Scenario {
  uint64_t seed = 1;
  int validators = 4;
  Parameters parameters;

  // Clients submit for this long. The run goes on until their transactions are committed.
  Duration duration = std::chrono::seconds(10);
  // Transactions a second, over the whole committee.
  int load = 100;
  uint64_t transaction_bytes = 16;

  DelayMatrix delays = Uniform(std::chrono::milliseconds(50));
  // The most that is added to a message's delay.
  Duration jitter{0};
  // The mean time of a sync.
  Duration disk{0};
  // Validator i has the budget at i modulo their number.
  std::vector<uint64_t> retain{uint64_t{8} << 30};

  // Empty for none.
  std::string adversary;
  // The validators that it controls. Empty means the last f.
  AuthorSet corrupt;
  // About how many messages a flooding adversary forges in a round.
  int intensity = 1000;
  bool unlimited_novelty = false;

  std::vector<Fault> faults;
  std::vector<Period> periods;

  // The names of the settings that the user has chosen. A sweep draws the others.
  std::set<std::string, std::less<>> given;

  Duration DelayMax() const;
  // When the last fault that ends has ended, and the last one that does not has begun.
  Duration CalmFrom() const;
};

// Checks the scenario, and returns its committee. Throws UsageError.
Chain ChainOf(const Scenario& scenario);

// What is asked of each validator follows from the scenario.
struct Roles {
  Roles(const Scenario& scenario, const Chain& chain);

  AuthorSet byzantine;
  AuthorSet correct;
  // Stopped or cut off for good.
  AuthorSet gone;
  // They lose synced data while a peer lies or forgets, so no handshake can keep them from signing
  // twice. The threat model counts them among the faulty.
  AuthorSet amnesic;
};

// A few lines for people: the committee, the network, the adversary and each fault.
std::string Describe(const Scenario& scenario);

}  // namespace bowhead::sim
