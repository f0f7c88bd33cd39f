#include "consensus/chain.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

constexpr int kIntervalDefault = 64;
constexpr Duration kWaitMin = std::chrono::milliseconds(1);
constexpr Duration kWaitMax = std::chrono::minutes(10);

void CheckRange(std::string_view name, int value, int least, int most) {
  if (value < least || value > most) {
    throw UsageError("{} is {}, but must be from {} to {}", name, value, least, most);
  }
}

void CheckWait(std::string_view name, Duration value) {
  if (value < kWaitMin || value > kWaitMax) throw UsageError("{} must be from 1ms to 10m", name);
}

std::string Summarize(const Parameters& p, const RuleCard& card, const FaultClass& faults) {
  const std::string own =
      card.parameter == nullptr ? "" : fmt::format(" {}={}", card.parameter_name, faults.parameter);
  return fmt::format(
      "validators={} rule={} byzantine={} crash={}{} leaders={} leaders_max={} threshold={}% "
      "interval={} depth={} pacemaker={} timeout={}us heartbeat={}us",
      faults.n, card.name, faults.f, faults.c, own,
      p.leaders ? std::to_string(*p.leaders) : "adaptive", *p.leaders_max, p.threshold_percent,
      *p.interval, p.depth, p.pacemaker == PacemakerKind::kReactive ? "reactive" : "viewpace",
      p.timeout.count(), p.heartbeat.count());
}

}  // namespace

Chain::Chain(Committee committee) : committee_(std::move(committee)) {
  Parameters& p = committee_.parameters;
  const RuleCard& card = FindRule(p.faults.rule);
  faults_ = ResolveFaults(static_cast<int>(committee_.members.size()), p.faults);
  rule_ = card.make(faults_);
  everyone_ = AuthorSet::FirstN(faults_.n);

  p.faults = {.rule = std::string(card.name), .byzantine = faults_.f, .crash = faults_.c};
  if (card.parameter != nullptr) p.faults.*card.parameter = faults_.parameter;
  CheckRange("depth", p.depth, rule_.wave + 1, limits::kDepthMax);
  p.interval = p.interval.value_or(std::min(kIntervalDefault, p.depth - 1));
  CheckRange("interval", *p.interval, rule_.wave, p.depth - 1);
  if (p.leaders) CheckRange("leaders", *p.leaders, 1, faults_.n);
  p.leaders_max = p.leaders_max.value_or(faults_.n);
  CheckRange("leaders_max", *p.leaders_max, 1, faults_.n);
  CheckRange("threshold", p.threshold_percent, 1, 100);
  CheckWait("timeout", p.timeout);
  CheckWait("heartbeat", p.heartbeat);

  summary_ = Summarize(p, card, faults_);
  Hasher hasher("bowhead/chain");
  hasher.Add(summary_);
  for (const Member& member : committee_.members) hasher.Add(member.public_key);
  id_ = hasher.Finish();
}

BlockRef Chain::Genesis(ValidatorId author) const {
  return {Round(0), author, Hasher("bowhead/genesis").Add(id_).Add(author.value).Finish()};
}

}  // namespace bowhead
