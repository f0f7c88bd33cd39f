#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include "consensus/signed.h"

namespace bowhead {

// The blocks and skips that wait for their history, and the blocks that they want.
class WaitingRoom {
 public:
  struct Waiter {
    Parcel parcel;
    // The peer that sent it, against whose limit its bytes count.
    ValidatorId payer;
    // The validators that have sent it, or something that needs it.
    AuthorSet sponsors;
    // It came from the own store.
    bool stored = false;
    // Some of its history had to wait for novelty budget.
    bool over_budget = false;
    // What the DAG lacked when it came, and how many of those it still lacks.
    std::vector<BlockRef> needs;
    size_t missing = 0;
  };

  explicit WaitingRoom(int validators) : payers_(validators) {}

  // Past the payer's limit, its highest waiters go, as the lowest are the ones that can be admitted
  // first. Returns the blocks that nothing wanted before.
  std::vector<BlockRef> Add(Waiter waiter);
  // Adds sponsors to the waiter named `top`, and to all that it waits for. False if there is none.
  bool Sponsor(const BlockRef& top, const AuthorSet& sponsors);
  // The block is now held. Appends the waiters that this completes.
  void Release(const BlockRef& ref, bool over_budget, std::vector<Waiter>& ready);
  // All below `lowest` has sunk. Appends the waiters that this completes.
  void Sink(Round lowest, std::vector<Waiter>& ready);
  // Marks what waits for `ref` as over budget. Returns false if it was so marked before.
  bool Defer(const BlockRef& ref);

  // The sponsors of what waits for the block, or for any block that the message stands for.
  AuthorSet SponsorsOf(const BlockRef& ref) const;
  AuthorSet SponsorsOf(const Signed& message) const;
  // Whether the block itself, or the skip that fills it, is waiting.
  bool Holds(const BlockRef& ref) const;
  // A waiting message by the author that claims a round from `first` to `last`, or null.
  SignedPtr Claiming(ValidatorId author, Round first, Round last) const;

  size_t size() const { return waiters_.size(); }
  size_t bytes() const;

 private:
  struct Want {
    std::set<BlockRef> dependents;
    AuthorSet sponsors;
    bool deferred = false;
  };
  struct Payer {
    std::set<BlockRef> tops;
    size_t bytes = 0;
  };

  Waiter Remove(const BlockRef& top);
  // The `top` of the waiter that stands for the block, or null.
  const BlockRef* TopOf(const BlockRef& ref) const;

  // By Signed::top.
  std::map<BlockRef, Waiter> waiters_;
  std::set<BlockRef> skips_;
  std::map<BlockRef, Want> wants_;
  PerValidator<Payer> payers_;
};

}  // namespace bowhead
