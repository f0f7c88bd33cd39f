#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "node/effects.h"
#include "sim/checkers/violation.h"

namespace bowhead::sim {

// Holds what correct validators show against one ledger: the first to show an entry defines it.
// Every method throws Violation.
class SafetyChecker {
 public:
  explicit SafetyChecker(int validators) : validators_(validators) {}

  // The validator goes on from here, after a start or an adoption.
  void OnResume(ValidatorId id, const Checkpoint& checkpoint);
  // Returns whether the commit is new to the ledger.
  bool OnCommit(ValidatorId id, const CommitPtr& commit);
  void OnState(ValidatorId id, const CommitterState& state);
  void OnCheckpoint(ValidatorId id, const Checkpoint& checkpoint);
  void OnVerdict(ValidatorId id, const Verdict& verdict);
  void OnReceipt(ValidatorId id, Ticket ticket, const Place& place);
  // A commit as the validator's store gives it back.
  void OnRead(ValidatorId id, const Commit& commit) const;

  // A message has left its author.
  void OnLetOut(const SignedPtr& message);
  // The author's sound store, at a start, holds its messages up to this round.
  void OnRecovered(ValidatorId author, Round signed_round) const;
  // The author's messages above this round are lost, and nobody ever had them.
  void Forget(ValidatorId author, Round round);

 private:
  struct Record {
    CommitIndex index;
    // Of the last verdict, and those who had a slot in it.
    Round round;
    AuthorSet leaders;
    // By the last round that each claims.
    std::map<Round, SignedPtr> let_out;
  };

  void Append(ValidatorId id, const CommitPtr& commit);

  PerValidator<Record> validators_;
  std::vector<CommitPtr> ledger_;
  std::set<BlockRef> delivered_;
  std::map<Ticket, Place> places_;
  std::set<Ticket> receipts_;
  std::map<CommitIndex, CommitterState> states_;
  std::map<CommitIndex, std::vector<BlockRef>> checkpoints_;
  std::map<std::pair<Round, ValidatorId>, std::optional<BlockRef>> verdicts_;
};

}  // namespace bowhead::sim
