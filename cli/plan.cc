#include <memory>

#include "base/limits.h"
#include "cli/command.h"
#include "cli/output.h"
#include "config/units.h"
#include "consensus/rules/rule.h"

namespace bowhead {
namespace {

struct Options {
  int validators = 0;
  FaultRequest faults;
  bool json = false;
};

// What one rule makes of the request.
struct Plan {
  const RuleCard* card = nullptr;
  std::optional<FaultClass> faults;
  std::optional<int> validators_needed;
};

Plan PlanFor(const RuleCard& card, int validators, FaultRequest request) {
  request.rule = card.name;
  const std::optional<int> least = LeastCommittee(request, validators);
  if (least == validators) return {&card, ResolveFaults(validators, request), std::nullopt};
  // FinWhale also bounds n from above, so the size that would do may be a smaller one.
  return {&card, std::nullopt, least ? least : LeastCommittee(request, 2)};
}

Json ToJson(const Plan& plan) {
  Json json;
  json.Set("rule", plan.card->name)
      .Set("fits", plan.faults.has_value())
      .Set("bound", plan.card->bound);
  if (!plan.faults) return std::move(json.Set("validators_needed", plan.validators_needed));
  const Rule rule = plan.card->make(*plan.faults);
  json.Set("validators", plan.faults->n)
      .Set("byzantine", plan.faults->f)
      .Set("crash", plan.faults->c)
      .Set("quorum", rule.quorum)
      .Set("certificate", rule.certificate)
      .Set("fast_votes", rule.fast)
      .Set("delays", rule.Delays())
      .Set("wave", rule.wave);
  if (plan.card->parameter != nullptr) json.Set(plan.card->parameter_name, plan.faults->parameter);
  return json;
}

std::string Cell(std::optional<int> number) { return number ? std::to_string(*number) : "-"; }

void PrintTables(const std::vector<Plan>& plans, int validators) {
  Table fits({"rule", "byzantine", "crash", "quorum", "certificate", "fast", "delays", ""});
  Table others({"rule", "needs n", "bound"});
  size_t fitting = 0;
  for (const auto& [card, faults, validators_needed] : plans) {
    const std::string name(card->name);
    if (!faults) {
      others.Add({name, Cell(validators_needed), std::string(card->bound)});
      continue;
    }
    ++fitting;
    const Rule rule = card->make(*faults);
    fits.Add({name, Cell(faults->f), Cell(faults->c), Cell(rule.quorum), Cell(rule.certificate),
              Cell(rule.fast),
              rule.Delays() == rule.wave ? Cell(rule.wave)
                                         : fmt::format("{} or {}", rule.Delays(), rule.wave),
              card->parameter == nullptr
                  ? ""
                  : fmt::format("{} = {}", card->parameter_name, faults->parameter)});
  }
  if (fitting == 0) {
    PrintLine(fmt::format("No rule fits n = {}.", validators));
  } else {
    Print(
        fmt::format("Rules that fit n = {}:\n\n{}\n"
                    "quorum       validators that must be up\n"
                    "certificate  votes that make a certificate\n"
                    "fast         votes that commit after two message delays\n"
                    "delays       message delays from a leader's block to its commit\n",
                    validators, fits.ToString()));
  }
  if (fitting < plans.size()) {
    Print("\nRules that do not (\"-\": at no size, with these faults):\n\n" + others.ToString());
  }
}

void PlanCommittee(const Options& options) {
  CheckRange("--validators", options.validators, 1, limits::kValidatorsMax);
  std::vector<Plan> plans;
  for (const RuleCard* card : RuleCards()) {
    plans.push_back(PlanFor(*card, options.validators, options.faults));
  }
  if (!options.json) return PrintTables(plans, options.validators);
  for (const Plan& plan : plans) PrintLine(ToJson(plan).Dump());
}

void Define(Command command) {
  const auto options = std::make_shared<Options>();
  command.Required("--validators", options->validators, "Size of the committee")
      .Option("--byzantine", options->faults.byzantine,
              "Byzantine faults to tolerate (default: the most)")
      .Option("--crash", options->faults.crash,
              "Further crash faults to tolerate (default: the most)")
      .Flag("--json", options->json, "Print one JSON object for each rule")
      .Example("bowhead plan --validators 9 --byzantine 1 --crash 1")
      .Action([options] { PlanCommittee(*options); });
}

const Registration kRegistration(20, "plan", "List the commit rules that fit a committee", Define);

}  // namespace
}  // namespace bowhead
