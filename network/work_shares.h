#pragma once

#include "base/validators.h"
#include "consensus/message.h"

namespace bowhead {

// Bounds the work that each peer can cause by sending. What the protocol expects is free: one new
// block in each round that the committee has reached, and one answer to each query. Everything else
// is charged, at an estimate of its cost, against a small share of one core.
class WorkShares {
 public:
  // A peer may use one part in this many of a core, and save up for this long.
  static constexpr int kShareDivisor = 50;
  static constexpr Duration kSavingsMax = std::chrono::seconds(10);

  WorkShares(const Chain& chain, ValidatorId self);

  void OnSent(const AuthorSet& to, const Message& message);
  // `message` is null if the bytes were invalid.
  void OnReceived(ValidatorId from, const Message* message, size_t bytes, Instant now);
  // The peer opens a stream. Returns false, and charges nothing, if it is deep in debt.
  bool OnOpen(ValidatorId from, Instant now);
  // Nothing more should be read from the peer before then.
  Instant resume_at(ValidatorId peer) const { return accounts_[peer].paid_until; }

 private:
  struct Account {
    Instant paid_until = Instant::min();
    // The highest round that it has pushed, and the highest that was free.
    Round claimed;
    Round expected;
    int answers_due = 0;
  };

  bool IsExpectedPush(ValidatorId from, const Signed& message);

  const Chain& chain_;
  ValidatorId self_;
  PerValidator<Account> accounts_;
};

}  // namespace bowhead
