#include "network/work_shares.h"

#include <algorithm>

namespace bowhead {
namespace {

constexpr Duration kMessageCost{150};
// Each stream makes this node dial back.
constexpr Duration kStreamCost{2000};
constexpr Duration kSignatureCost{50};
constexpr size_t kBytesPerMicrosecond = 300;
constexpr size_t kSignedBytesMin = 128;
// How far an honest peer's blocks may run ahead of the others' on their way here.
constexpr int64_t kRoundsEarlyMax = 16;
constexpr int kAnswersDueMax = 16;
// A round may bring a few fetches with it, at whatever rate the rounds go.
constexpr int kMessagesFreePerRound = 2;

Duration CostOf(const Message* message, size_t bytes) {
  Duration cost = kMessageCost + Duration(bytes / kBytesPerMicrosecond);
  if (message == nullptr || IsBulk(*message)) {
    cost += kSignatureCost *
            static_cast<int64_t>(std::min(bytes / kSignedBytesMin, limits::kReplyBlocksMax));
  }
  return cost;
}

}  // namespace

WorkShares::WorkShares(const Chain& chain, ValidatorId self)
    : chain_(chain), self_(self), accounts_(chain.size()) {}

void WorkShares::OnSent(const AuthorSet& to, const Message& message) {
  if (const auto* parcel = std::get_if<Parcel>(&message)) {
    accounts_[self_].claimed = std::max(accounts_[self_].claimed, parcel->message->top.round);
  } else if (std::holds_alternative<Fetch>(message) ||
             std::holds_alternative<CheckpointQuery>(message)) {
    for (const ValidatorId peer : to) {
      accounts_[peer].answers_due = std::min(accounts_[peer].answers_due + 1, kAnswersDueMax);
    }
  }
}

void WorkShares::OnReceived(ValidatorId from, const Message* message, size_t bytes, Instant now) {
  Account& account = accounts_[from];
  account.paid_until = std::max(account.paid_until, now - kSavingsMax);
  const auto* parcel = std::get_if<Parcel>(message);
  if (parcel != nullptr && IsExpectedPush(from, *parcel->message)) {
    account.paid_until -= kMessagesFreePerRound * kMessageCost * kShareDivisor;
  } else if (message != nullptr && IsBulk(*message) && account.answers_due > 0) {
    --account.answers_due;
  } else {
    account.paid_until += CostOf(message, bytes) * kShareDivisor;
  }
}

bool WorkShares::OnOpen(ValidatorId from, Instant now) {
  Instant& paid_until = accounts_[from].paid_until;
  if (paid_until > now + std::chrono::seconds(1)) return false;
  paid_until = std::max(paid_until, now - kSavingsMax) + kStreamCost * kShareDivisor;
  return true;
}

bool WorkShares::IsExpectedPush(ValidatorId from, const Signed& message) {
  Account& account = accounts_[from];
  const Round round = message.top.round;
  if (message.author() != from || round <= account.expected) return false;
  account.claimed = std::max(account.claimed, round);
  AuthorSet near;
  for (const ValidatorId id : chain_.everyone()) {
    if (accounts_[id].claimed + kRoundsEarlyMax >= round) near.Insert(id);
  }
  if (near.Weight() < chain_.witnesses()) return false;
  account.expected = round;
  return true;
}

}  // namespace bowhead
