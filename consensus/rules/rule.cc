#include "consensus/rules/rule.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "base/limits.h"
#include "consensus/rules/cards.h"

namespace bowhead {
namespace {

constexpr std::array kCards{&kMysticeti, &kMahiMahi, &kOdontoceti, &kOrcaella,
                            &kNemoNemo,  &kFinWhale, &kHydrozoan,  &kOptimalHydrozoan};

struct Refuted {
  std::string_view name;
  std::string_view flaw;
};
constexpr std::array kRefuted{
    Refuted{"black-marlin", "two correct validators can deliver different ledgers"},
    Refuted{"minnow", "one twin can resolve a slot that the other commits, and it can stall"},
};

// The largest f, and then c, that the request and the rule allow.
std::optional<FaultClass> Fit(const RuleCard& card, int n, const FaultRequest& request) {
  const bool may_be_frail = n == 1 || (request.byzantine == 0 && request.crash == 0);
  const std::optional<int> given = card.parameter != nullptr ? request.*card.parameter : 0;
  for (int f = request.byzantine.value_or(n); f >= request.byzantine.value_or(0); --f) {
    for (int c = request.crash.value_or(n); c >= request.crash.value_or(0); --c) {
      const FaultClass faults{n, f, c, given ? *given : card.default_parameter(n, f, c)};
      if ((f + c > 0 || may_be_frail) && card.allows(faults)) return faults;
    }
  }
  return std::nullopt;
}

// Checks the numbers that were given, and returns them as text.
std::string CheckRequest(const RuleCard& card, const FaultRequest& request) {
  std::string text;
  const auto check = [&](std::string_view name, const std::optional<int>& value) {
    if (!value) return;
    if (*value < 0 || *value > limits::kValidatorsMax) {
      throw UsageError("{} is {}, but must be from 0 to {}", name, *value, limits::kValidatorsMax);
    }
    text += fmt::format(", {} = {}", name, *value);
  };
  check("byzantine", request.byzantine);
  check("crash", request.crash);
  for (const RuleCard* other : kCards) {
    if (other->parameter == nullptr || !(request.*other->parameter)) continue;
    if (other->parameter != card.parameter) {
      throw UsageError("{} is a parameter of {}, not of {}", other->parameter_name, other->name,
                       card.name);
    }
  }
  if (card.parameter != nullptr) check(card.parameter_name, request.*card.parameter);
  return text;
}

}  // namespace

std::span<const RuleCard* const> RuleCards() { return kCards; }

const RuleCard& FindRule(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RuleCard* card : kCards) {
    if (boost::iequals(name, card->name) || (!name.empty() && boost::iequals(name, card->alias))) {
      return *card;
    }
    names.push_back(card->name);
  }
  for (const Refuted& rule : kRefuted) {
    if (boost::iequals(name, rule.name)) {
      throw UsageError("the rule {} has been refuted: {}. Choose one of {}", rule.name, rule.flaw,
                       fmt::join(names, ", "));
    }
  }
  throw UsageError("unknown rule \"{}\": choose one of {}", name, fmt::join(names, ", "));
}

FaultClass ResolveFaults(int validators, const FaultRequest& request) {
  const RuleCard& card = FindRule(request.rule);
  if (validators < 1 || validators > limits::kValidatorsMax) {
    throw UsageError("a committee has from 1 to {} validators, not {}", limits::kValidatorsMax,
                     validators);
  }
  const std::string given = CheckRequest(card, request);
  if (const auto faults = Fit(card, validators, request)) return *faults;

  auto least = LeastCommittee(request, validators);
  if (!least) least = LeastCommittee(request, 2);
  const std::string remedy = least ? fmt::format("The least n that would do is {}", *least)
                                   : "No committee size would do: choose another rule or class";
  FaultRequest frail = request;
  frail.byzantine = request.byzantine.value_or(0);
  frail.crash = request.crash.value_or(0);
  if (Fit(card, validators, frail)) {
    throw UsageError(
        "{} needs {}, so n = {} tolerates no fault. {}; or set byzantine and crash to 0 to run so",
        card.name, card.bound, validators, remedy);
  }
  throw UsageError("{} needs {}, which does not hold for n = {}{}. {}", card.name, card.bound,
                   validators, given, remedy);
}

std::optional<int> LeastCommittee(const FaultRequest& request, int from) {
  const RuleCard& card = FindRule(request.rule);
  CheckRequest(card, request);
  for (int n = from; n <= limits::kValidatorsMax; ++n) {
    if (Fit(card, n, request)) return n;
  }
  return std::nullopt;
}

}  // namespace bowhead
