#include "sim/draw.h"

#include <algorithm>
#include <array>

#include "sim/adversary.h"
#include "sim/random.h"

namespace bowhead::sim {
namespace {

using Kind = Fault::Kind;
using std::chrono::milliseconds;

constexpr int kAttemptsMax = 400;
constexpr int kAttemptsPerRule = 40;
constexpr std::array kSizes{1, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 6, 6, 6, 6, 7, 7, 7, 8, 9, 11};

class Drawer {
 public:
  // The run itself draws from the plain seed.
  explicit Drawer(const Scenario& given) : given_(given), drawn_(given), random_(~given.seed) {}

  Scenario Draw() {
    DrawNetwork();
    const Chain chain = DrawCommittee();
    DrawLoad();
    DrawAdversary(chain);
    if (IsOpen("fault")) DrawFaults(chain);
    return drawn_;
  }

 private:
  bool IsOpen(std::string_view setting) const { return !given_.given.contains(setting); }
  template <typename T, typename Value>
  void Choose(std::string_view setting, T& target, const Value& value) {
    if (IsOpen(setting)) target = value;
  }

  void DrawNetwork() {
    const Duration delay = milliseconds(random_.Between(5, 50));
    Choose("delay", drawn_.delays, random_.Percent(15) ? FiveRegions() : Uniform(delay));
    const Duration base = drawn_.DelayMax() - drawn_.jitter;
    Choose("jitter", drawn_.jitter, base * random_.Pick(std::array{0, 1, 2, 4, 8}) / 4);
    Choose("disk", drawn_.disk, base * random_.Pick(std::array{0, 1, 1, 2, 5}) / 10);
    hop_ = drawn_.DelayMax() + drawn_.disk;

    Parameters& parameters = drawn_.parameters;
    const auto timeout = std::chrono::ceil<milliseconds>(hop_ * random_.Between(2, 6));
    Choose("timeout", parameters.timeout, timeout);
    Choose("heartbeat", parameters.heartbeat, 2 * timeout);
    Choose("pacemaker", parameters.pacemaker,
           random_.Percent(20) ? PacemakerKind::kViewPace : PacemakerKind::kReactive);
    if (!IsOpen("retain") || random_.Percent(40)) return;
    drawn_.retain = {1};
    if (random_.Percent(40)) drawn_.retain = {1, 64 * limits::kKiB, 1, given_.retain[0]};
  }

  // Tries until the rule allows the committee, and the committee the rest.
  Chain DrawCommittee() {
    for (int attempt = 0;; ++attempt) {
      FaultRequest& request = drawn_.parameters.faults;
      const std::string rule = request.rule;
      request = given_.parameters.faults;
      Choose("rule", request.rule,
             attempt % kAttemptsPerRule == 0 ? std::string(random_.Pick(RuleCards())->name) : rule);
      const RuleCard& card = FindRule(request.rule);
      Choose("validators", drawn_.validators, random_.Pick(kSizes));
      if (!request.byzantine && random_.Percent(20)) request.byzantine = random_.Between(0, 1);
      if (card.parameter != nullptr && !(request.*card.parameter) && random_.Percent(60)) {
        request.*card.parameter = random_.Between(0, 5);
      }
      try {
        DrawSchedule(card.make(ResolveFaults(drawn_.validators, request)).wave);
        return ChainOf(drawn_);
      } catch (const UsageError&) {
        if (attempt == kAttemptsMax) return FailPlainly();
      }
    }
  }

  // Names the fault in what was given, and not in the last thing that was tried.
  Chain FailPlainly() {
    drawn_ = given_;
    return ChainOf(drawn_);
  }

  void DrawSchedule(int wave) {
    Parameters& parameters = drawn_.parameters;
    const int least = std::max(wave, given_.parameters.interval.value_or(0)) + 1;
    Choose("depth", parameters.depth, least + random_.Pick(std::array{0, 0, 1, 2, 4, 8, 16, 40}));
    Choose("interval", parameters.interval,
           random_.Between(wave, std::clamp(parameters.depth - 1, wave, 4 * wave)));
    const int leaders = random_.Between(1, drawn_.validators);
    Choose("leaders", parameters.leaders,
           random_.Percent(60) ? std::nullopt : std::optional(leaders));
  }

  void DrawLoad() {
    const bool paced = drawn_.parameters.pacemaker == PacemakerKind::kViewPace;
    round_ = paced ? drawn_.parameters.timeout : hop_;
    Choose("duration", drawn_.duration, Rounds(100, 170));
    const auto per_round = static_cast<int>(std::chrono::seconds(1) / round_);
    const int load = per_round * random_.Pick(std::array{1, 4, 4, 8}) / 4;
    Choose("load", drawn_.load, std::clamp(load, 1, kLoadMax));
  }

  void DrawAdversary(const Chain& chain) {
    const int f = chain.faults().f;
    if (IsOpen("adversary") && f > 0 && random_.Percent(75)) {
      // The first card, equivocate, is the one that tests the rules hardest.
      drawn_.adversary =
          (random_.Percent(25) ? AdversaryCards()[0] : random_.Pick(AdversaryCards())).name;
    }
    if (drawn_.adversary.empty()) return;
    const int count = random_.Percent(80) ? f : random_.Between(1, f);
    Choose("corrupt", drawn_.corrupt, random_.Sample(chain.everyone(), count));
    Choose("intensity", drawn_.intensity, random_.Between(2, 8));
  }

  void DrawFaults(const Chain& chain) {
    const Roles roles(drawn_, chain);
    const FaultClass& faults = chain.faults();
    const int corrupt = roles.byzantine.Weight();
    // Those that may lose synced data count as Byzantine.
    const AuthorSet forgetful = random_.Sample(roles.correct, std::min(faults.f - corrupt, 1));
    for (int count = random_.Between(0, 6); count > 0; --count) {
      const auto kind = static_cast<Kind>(random_.Between(0, std::ssize(FaultNames()) - 1));
      DrawFault(kind, chain, forgetful);
    }
    if (chain.size() > 1 && random_.Percent(25)) DrawOutages(random_.Pick(roles.correct));
    const bool forgets = std::ranges::any_of(drawn_.faults, &Fault::LosesData);
    const int spare = faults.f + faults.c - corrupt - (forgets ? 1 : 0);
    if (spare > 0 && random_.Percent(40)) {
      drawn_.faults.push_back({.kind = random_.Percent(70) ? Kind::kCrash : Kind::kFreeze,
                               .validators = random_.Sample(roles.correct, spare),
                               .from = random_.UpTo(drawn_.duration)});
    }
  }

  // The last is long, and may come after one that has taught the validator to fetch much at once.
  void DrawOutages(ValidatorId id) {
    constexpr std::array kKinds{Kind::kPowerLoss, Kind::kPartition, Kind::kMute, Kind::kFreeze};
    Duration from = random_.UpTo(drawn_.duration / 5);
    if (random_.Percent(40)) {
      const Duration until = from + Rounds(20, 90);
      drawn_.faults.push_back({Kind::kPartition, {id}, from, until});
      from = until + Rounds(5, 30);
      Choose("duration", drawn_.duration, drawn_.duration + from);
    }
    drawn_.faults.push_back({random_.Pick(kKinds), {id}, from, from + Rounds(75, 130)});
  }

  // A fault that ends may hit any number of validators: safety does not depend on it.
  void DrawFault(Kind kind, const Chain& chain, const AuthorSet& forgetful) {
    const int count = random_.Pick(std::array{1, 1, 1, 2, chain.size() / 2 + 1, chain.size()});
    Fault fault{.kind = kind,
                .validators = random_.Sample(chain.everyone(), count),
                .from = random_.UpTo(drawn_.duration * 4 / 5)};
    fault.until = fault.from + (random_.Percent(50) ? Rounds(0, 4) : Rounds(4, 40));
    switch (kind) {
      case Kind::kOldCopy:
        fault.by = random_.UpTo(fault.from);
        fault.restored = random_.Percent(50);
        [[fallthrough]];
      case Kind::kWipe:
        fault.validators = forgetful;
        break;
      case Kind::kClockAhead:
      case Kind::kClockBehind:
        fault.by = std::chrono::seconds(random_.Between(1, 3600));
        break;
      case Kind::kPartition:
      case Kind::kMute:
        fault.noticed = random_.Percent(50);
        if (random_.Percent(30)) fault.peers = random_.Sample(chain.everyone(), 2);
        break;
      case Kind::kLoss:
        fault.percent = random_.Between(2, 60);
        break;
      case Kind::kSlowDisk:
      case Kind::kSlow:
      case Kind::kAsynchrony:
      case Kind::kReorder:
        fault.by = Rounds(1, 10);
        fault.until += Rounds(0, 40);
        break;
      default:
        break;
    }
    if (!fault.validators.empty()) drawn_.faults.push_back(fault);
  }

  // The time of about so many rounds.
  Duration Rounds(int least, int most) {
    return std::chrono::ceil<milliseconds>(random_.Between(least * round_, most * round_));
  }

  const Scenario& given_;
  Scenario drawn_;
  Random random_;
  Duration hop_{0};
  Duration round_{0};
};

}  // namespace

Scenario Draw(const Scenario& scenario) { return Drawer(scenario).Draw(); }

}  // namespace bowhead::sim
