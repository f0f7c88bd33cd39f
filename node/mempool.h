#pragma once

#include <deque>
#include <map>
#include <vector>

#include "node/effects.h"

namespace bowhead {

// The requests that await an outcome: first in a queue, then in an own block.
class Mempool {
 public:
  void Add(Ticket ticket, Payload request) { queue_.push_back({ticket, std::move(request)}); }
  bool has_queued() const { return !queue_.empty(); }

  // As many whole requests as fit in the own block of `round`, oldest first.
  std::vector<Payload> Take(Round round);
  // Only this very block gives receipts, not another that the same key has signed for its round.
  void OnSigned(const BlockRef& own);

  // Gives receipts for the own blocks in the commit. The requests of those that are left at or
  // below the new floor can never be delivered, so they are queued again; returns how many.
  int64_t OnCommit(const Commit& commit, Round floor, std::vector<Outcome>& outcomes);
  // The node has passed over commits, which may have delivered its blocks. To propose their
  // requests again could deliver them twice.
  void Abandon(std::vector<Outcome>& outcomes);

 private:
  struct Request {
    Ticket ticket = 0;
    Payload payload;
  };
  struct Proposed {
    BlockRef block;
    std::vector<Request> requests;
  };

  std::deque<Request> queue_;
  std::map<Round, Proposed> proposed_;
};

}  // namespace bowhead
