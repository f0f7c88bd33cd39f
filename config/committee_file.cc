#include "config/committee_file.h"

#include "config/member_file.h"
#include "config/settings.h"
#include "config/text.h"
#include "config/units.h"

namespace bowhead {
namespace {

int ParsePercent(std::string_view text) {
  return ParseNumber<int>(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
}

}  // namespace

std::vector<std::string_view> CommitteeKeysAnd(std::vector<std::string_view> others) {
  others.insert(others.begin(), {"validators", "rule", "byzantine", "crash", "wave", "link",
                                 "fast_misses", "slack", "leaders", "leaders_max", "threshold",
                                 "interval", "depth", "pacemaker", "timeout", "heartbeat"});
  return others;
}

void ReadParameters(const Settings& file, Parameters& parameters) {
  FaultRequest& faults = parameters.faults;
  file.Fill("rule", faults.rule, ToLower);
  file.Fill("byzantine", faults.byzantine, ParseNumber<int>);
  file.Fill("crash", faults.crash, ParseNumber<int>);
  file.Fill("wave", faults.wave, ParseNumber<int>);
  file.Fill("link", faults.link, ParseNumber<int>);
  file.Fill("fast_misses", faults.fast_misses, ParseNumber<int>);
  file.Fill("slack", faults.slack, ParseNumber<int>);
  file.Fill("leaders", parameters.leaders, ParseLeaders);
  file.Fill("leaders_max", parameters.leaders_max, ParseNumber<int>);
  file.Fill("threshold", parameters.threshold_percent, ParsePercent);
  file.Fill("interval", parameters.interval, ParseNumber<int>);
  file.Fill("depth", parameters.depth, ParseNumber<int>);
  file.Fill("pacemaker", parameters.pacemaker, ParsePacemaker);
  file.Fill("timeout", parameters.timeout, ParseDuration);
  file.Fill("heartbeat", parameters.heartbeat, ParseDuration);
}

std::optional<int> ParseLeaders(std::string_view text) {
  if (ToLower(text) == "adaptive") return std::nullopt;
  return At("expected adaptive or a count", [&] { return ParseNumber<int>(text); });
}

PacemakerKind ParsePacemaker(std::string_view text) {
  if (ToLower(text) == "reactive") return PacemakerKind::kReactive;
  if (ToLower(text) == "viewpace") return PacemakerKind::kViewPace;
  throw UsageError("unknown pacemaker \"{}\": choose reactive or viewpace", text);
}

Committee ReadCommitteeFile(const std::filesystem::path& path, const CommitteeCheck& check) {
  const Settings file = Settings::Read(path);
  file.Allow(CommitteeKeysAnd({"member"}));
  // Members first: a parameter added at the end of the file is in the last member's table.
  Committee committee{.members = ReadMembers(file.Tables("member"))};
  for (const std::string_view key : {"rule", "byzantine", "crash"}) file.Require(key, ToLower);
  ReadParameters(file, committee.parameters);
  const int validators = file.Require("validators", ParseNumber<int>);
  if (validators != std::ssize(committee.members)) {
    throw UsageError("{}: validators is {}, but the file has {} members", file.Place("validators"),
                     validators, committee.members.size());
  }
  try {
    check(committee);
  } catch (const UsageError& error) {
    const std::string_view cause = error.what();
    const std::string_view key = cause.substr(0, cause.find(' '));
    throw UsageError("{}: {}", file.Place(file.Has(key) ? key : "rule"), cause);
  }
  return committee;
}

std::string FormatCommittee(const Committee& committee) {
  const Parameters& p = committee.parameters;
  std::string text =
      "# Every validator needs this same file. An address may be edited later. A change to a\n"
      "# parameter, a public key or the order of the members makes another chain.\n";
  const auto number = [&](std::string_view key, std::optional<int> value) {
    if (value) text += fmt::format("{} = {}\n", key, *value);
  };
  const auto word = [&](std::string_view key, std::string_view value) {
    text += fmt::format("{} = \"{}\"\n", key, value);
  };
  word("rule", p.faults.rule);
  number("validators", static_cast<int>(committee.members.size()));
  number("byzantine", p.faults.byzantine);
  number("crash", p.faults.crash);
  number("wave", p.faults.wave);
  number("link", p.faults.link);
  number("fast_misses", p.faults.fast_misses);
  number("slack", p.faults.slack);
  text += '\n';
  if (!p.leaders) word("leaders", "adaptive");
  number("leaders", p.leaders);
  number("leaders_max", p.leaders_max);
  number("threshold", p.threshold_percent);
  number("interval", p.interval);
  number("depth", p.depth);
  word("pacemaker", p.pacemaker == PacemakerKind::kReactive ? "reactive" : "viewpace");
  word("timeout", FormatDuration(p.timeout));
  word("heartbeat", FormatDuration(p.heartbeat));
  for (const Member& member : committee.members) text += '\n' + FormatMember(member);
  return text;
}

}  // namespace bowhead
