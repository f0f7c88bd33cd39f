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

Parameters ReadParameters(const Settings& file) {
  const auto number = [&](std::string_view key) { return file.Get(key, ParseNumber<int>); };
  const Parameters defaults;
  return {
      .faults = {.rule = file.Require("rule", ToLower),
                 .byzantine = file.Require("byzantine", ParseNumber<int>),
                 .crash = file.Require("crash", ParseNumber<int>),
                 .wave = number("wave"),
                 .link = number("link"),
                 .fast_misses = number("fast_misses"),
                 .slack = number("slack")},
      .leaders = file.Get("leaders", ParseLeaders).value_or(defaults.leaders),
      .leaders_max = number("leaders_max"),
      .threshold_percent = file.Get("threshold", ParsePercent).value_or(defaults.threshold_percent),
      .interval = number("interval"),
      .depth = number("depth").value_or(defaults.depth),
      .pacemaker = file.Get("pacemaker", ParsePacemaker).value_or(defaults.pacemaker),
      .timeout = file.Get("timeout", ParseDuration).value_or(defaults.timeout),
      .heartbeat = file.Get("heartbeat", ParseDuration).value_or(defaults.heartbeat),
  };
}

}  // namespace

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
  file.Allow({"validators", "rule", "byzantine", "crash", "wave", "link", "fast_misses", "slack",
              "leaders", "leaders_max", "threshold", "interval", "depth", "pacemaker", "timeout",
              "heartbeat", "member"});
  // Members first: a parameter added at the end of the file is in the last member's table.
  std::vector<Member> members = ReadMembers(file.Tables("member"));
  Committee committee{ReadParameters(file), std::move(members)};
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
