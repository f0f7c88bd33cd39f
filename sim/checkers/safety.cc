#include "sim/checkers/safety.h"

#include <algorithm>
#include <string>

#include "sim/transaction.h"

namespace bowhead::sim {
namespace {

std::string Name(const std::optional<BlockRef>& ref) {
  if (!ref) return "no block";
  return fmt::format("block {} (validator {}, round {})", ToHex(ViewOf(ref->digest).substr(0, 4)),
                     ref->author.value, ref->round.value);
}

// Empty if they are the same.
std::string Difference(const Commit& one, const Commit& other) {
  if (one.leader != other.leader) {
    return fmt::format("its leader is {}, not {}", Name(one.leader), Name(other.leader));
  }
  const auto same = [](const DeliveredBlock& left, const DeliveredBlock& right) {
    return left.ref == right.ref && left.payload.bytes.view() == right.payload.bytes.view();
  };
  if (!std::ranges::equal(one.blocks, other.blocks, same)) return "it delivers other blocks";
  if (one.timestamp != other.timestamp) return "it has another timestamp";
  if (one.floor != other.floor) return "it has another floor";
  return one.digest == other.digest ? "" : "it has another digest";
}

}  // namespace

void SafetyChecker::OnResume(ValidatorId id, const Checkpoint& checkpoint) {
  const CommitterState& state = checkpoint.state;
  if (state.index.value > std::ssize(ledger_)) {
    throw Violation("validator {} goes on from commit {}, which nobody has made", id.value,
                    state.index.value);
  }
  if (state.index > CommitIndex(0)) OnCheckpoint(id, checkpoint);
  Record& record = validators_[id];
  record.index = state.index;
  record.round = state.leader.round;
  record.leaders = {};
}

bool SafetyChecker::OnCommit(ValidatorId id, const CommitPtr& commit) {
  const CommitIndex previous = std::exchange(validators_[id].index, commit->index);
  if (commit->index != previous + 1) {
    throw Violation("validator {} makes commit {} after commit {}", id.value, commit->index.value,
                    previous.value);
  }
  const bool is_new = commit->index.value > std::ssize(ledger_);
  if (is_new) {
    Append(id, commit);
  } else {
    OnRead(id, *commit);
  }
  return is_new;
}

void SafetyChecker::OnRead(ValidatorId id, const Commit& commit) const {
  const std::string difference = Difference(commit, *ledger_.at(commit.index.value - 1));
  if (difference.empty()) return;
  throw Violation("the ledgers fork at commit {}: on validator {}, {}", commit.index.value,
                  id.value, difference);
}

void SafetyChecker::Append(ValidatorId id, const CommitPtr& commit) {
  if (!ledger_.empty() && commit->timestamp < ledger_.back()->timestamp) {
    throw Violation("the timestamp falls at validator {}'s commit {}", id.value,
                    commit->index.value);
  }
  Place place{commit->index};
  for (const DeliveredBlock& block : commit->blocks) {
    if (!delivered_.insert(block.ref).second) {
      throw Violation("validator {} delivers {} again in commit {}", id.value, Name(block.ref),
                      commit->index.value);
    }
    for (std::string_view rest = block.payload.bytes.view(); !rest.empty();) {
      const std::optional<Ticket> ticket = TicketOf(TakeTransaction(rest));
      if (ticket && !places_.emplace(*ticket, place).second) {
        throw Violation("transaction {} appears twice, in commits {} and {}", *ticket,
                        places_[*ticket].index.value, commit->index.value);
      }
      ++place.first_position;
    }
  }
  ledger_.push_back(commit);
}

void SafetyChecker::OnState(ValidatorId id, const CommitterState& state) {
  const CommitterState& known = states_.try_emplace(state.index, state).first->second;
  if (known.schedule != state.schedule || known.next_schedule != state.next_schedule) {
    throw Violation("validator {} has another schedule after commit {}", id.value,
                    state.index.value);
  }
  if (known != state || state.digest != ledger_.at(state.index.value - 1)->digest) {
    throw Violation("validator {} has another state after commit {}", id.value, state.index.value);
  }
}

void SafetyChecker::OnCheckpoint(ValidatorId id, const Checkpoint& checkpoint) {
  const CommitIndex index = checkpoint.state.index;
  OnState(id, checkpoint.state);
  if (checkpoints_.try_emplace(index, checkpoint.delivered).first->second != checkpoint.delivered) {
    throw Violation("validator {} holds other blocks as delivered after commit {}", id.value,
                    index.value);
  }
}

void SafetyChecker::OnVerdict(ValidatorId id, const Verdict& verdict) {
  const auto& [round, leader] = verdict.slot;
  Record& record = validators_[id];
  if (std::exchange(record.round, round) != round) record.leaders = {};
  if (record.leaders.Contains(leader)) {
    throw Violation("validator {} gives validator {} two slots in round {}", id.value, leader.value,
                    round.value);
  }
  record.leaders.Insert(leader);

  const auto& known = verdicts_.try_emplace({round, leader}, verdict.block).first->second;
  if (known != verdict.block) {
    throw Violation(
        "verdicts differ on validator {}'s slot in round {}: validator {} commits {} ({}), after "
        "{} was committed",
        leader.value, round.value, id.value, Name(verdict.block), NameOf(verdict.route),
        Name(known));
  }
}

void SafetyChecker::OnReceipt(ValidatorId id, Ticket ticket, const Place& place) {
  if (!receipts_.insert(ticket).second) {
    throw Violation("validator {} gives a second receipt for transaction {}", id.value, ticket);
  }
  const auto found = places_.find(ticket);
  if (found == places_.end() || found->second.index != place.index ||
      found->second.first_position != place.first_position) {
    throw Violation(
        "validator {}'s receipt puts transaction {} at {} in commit {}, where it is not", id.value,
        ticket, place.first_position, place.index.value);
  }
}

void SafetyChecker::OnLetOut(const SignedPtr& message) {
  auto& let_out = validators_[message->author()].let_out;
  const auto next = let_out.lower_bound(message->first_round());
  if (next != let_out.end() && Conflict(*next->second, *message)) {
    throw Violation("a correct validator signs twice: {} conflicts with {}", message->Name(),
                    next->second->Name());
  }
  let_out.emplace_hint(next, message->top.round, message);
}

void SafetyChecker::OnRecovered(ValidatorId author, Round signed_round) const {
  const auto& let_out = validators_[author].let_out;
  if (let_out.empty() || let_out.rbegin()->first <= signed_round) return;
  throw Violation("{} was sent before it was synced: the store ends at round {}",
                  let_out.rbegin()->second->Name(), signed_round.value);
}

void SafetyChecker::Forget(ValidatorId author, Round round) {
  auto& let_out = validators_[author].let_out;
  let_out.erase(let_out.upper_bound(round), let_out.end());
}

}  // namespace bowhead::sim
