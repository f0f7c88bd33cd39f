#pragma once

#include "base/crypto.h"
#include "base/validators.h"
#include "config/committee.h"
#include "consensus/reference.h"
#include "consensus/rules/rule.h"

namespace bowhead {

// A checked committee, with all that follows from it: thresholds, chain id and round 0. Immutable.
class Chain {
 public:
  // Throws UsageError if a parameter is out of range or the rule does not allow the fault class.
  explicit Chain(Committee committee);

  // With nothing left out: the rule's name is canonical, and every default is filled in.
  const Committee& committee() const { return committee_; }
  const Parameters& parameters() const { return committee_.parameters; }
  const Member& member(ValidatorId id) const { return committee_.members[id.value]; }
  const FaultClass& faults() const { return faults_; }
  const Rule& rule() const { return rule_; }
  int size() const { return faults_.n; }
  const AuthorSet& everyone() const { return everyone_; }
  // Any set of validators of this weight has an honest member.
  int witnesses() const { return faults_.f + 1; }

  // A digest of the signing keys and the parameters.
  const Digest& id() const { return id_; }
  // The parameters as `name=value` words, so that two nodes that disagree can say on what.
  const std::string& summary() const { return summary_; }
  BlockRef Genesis(ValidatorId author) const;

 private:
  Committee committee_;
  FaultClass faults_;
  Rule rule_;
  AuthorSet everyone_;
  std::string summary_;
  Digest id_{};
};

}  // namespace bowhead
