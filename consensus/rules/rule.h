// A commit rule is a card of thresholds and predicates over counts. The one committer does the
// counting (consensus/tally.h), so a card knows nothing of blocks.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/committee.h"

namespace bowhead {

// n validators, of which f may be Byzantine and c more may crash.
struct FaultClass {
  int n = 0;
  int f = 0;
  int c = 0;
  // The value of the rule's own parameter, if it has one.
  int parameter = 0;
};

// The distinct authors behind one candidate for a slot.
struct Support {
  int votes = 0;
  int certificates = 0;
  int evidence = 0;
};

// The distinct authors against a whole slot.
struct Opposition {
  // With a voting block that votes for no candidate.
  int blames = 0;
  // With a voting block that does not vote for the candidate, for the candidate that has fewest.
  // Counted only for rules with evidence.
  int dissent = 0;
  // With a deciding block that is evidence for no candidate.
  int without_evidence = 0;
};

// The votes among a deciding block's parents that make it evidence of a fast commit.
struct EvidenceThresholds {
  int plain = 0;
  // If the parents vote for several candidates, exactly one must reach this.
  int equivocal = 0;
};

struct Rule {
  // A slot is anchored by slots at least this many rounds above it.
  int wave = 0;
  // The parents that a block needs.
  int quorum = 0;
  // The votes among its parents that make a block a certificate.
  std::optional<int> certificate;
  // Rules with evidence also have the validity clause that bars a visible equivocator as a parent.
  std::optional<EvidenceThresholds> evidence;
  // The votes that commit a slot one round up, if the rule has such a path.
  std::optional<int> fast;

  std::function<bool(const Support&)> commits;
  std::function<bool(const Opposition&)> skips;
  // The indirect tests, in order, on the support within the anchor's history.
  std::vector<std::function<bool(const Support&)>> rungs;

  // Votes are cast this many rounds above the slot; certificates and evidence, one round higher.
  int VoteOffset() const { return certificate ? wave - 2 : 1; }
  // Message delays from a leader's block to its commit, when all is well.
  int Delays() const { return fast ? 2 : wave; }
};

struct RuleCard {
  std::string_view name;
  std::string_view alias;
  // The committees that the rule allows, as its paper states it.
  std::string_view bound;
  // The rule's own parameter, or empty and null.
  std::string_view parameter_name;
  std::optional<int> FaultRequest::* parameter = nullptr;
  int (*default_parameter)(int n, int f, int c) = nullptr;
  bool (*allows)(const FaultClass&) = nullptr;
  Rule (*make)(const FaultClass&) = nullptr;
};

std::span<const RuleCard* const> RuleCards();
// Accepts aliases and any letter case. Throws UsageError for an unknown or refuted rule.
const RuleCard& FindRule(std::string_view name);
// Fills in what the request leaves out. Throws UsageError if the committee is outside the rule's
// bound, with the inequality and the least size that would do.
FaultClass ResolveFaults(int validators, const FaultRequest& request);
// The smallest committee of at least `from` validators that can meet the request.
std::optional<int> LeastCommittee(const FaultRequest& request, int from = 1);

}  // namespace bowhead
