#include "consensus/waiting_room.h"

#include <utility>

namespace bowhead {
namespace {

// The memory that a waiter takes: each reference of some 40 encoded bytes is also held parsed, and
// may be a want with its map nodes.
size_t WeightOf(const Parcel& parcel) {
  return 1024 + 10 * parcel.message->encoded.size() + parcel.payload.bytes.size();
}

}  // namespace

std::vector<BlockRef> WaitingRoom::Add(Waiter waiter) {
  const BlockRef top = waiter.parcel.message->top;
  Payer& payer = payers_[waiter.payer];
  const size_t weight = WeightOf(waiter.parcel);
  while (!waiter.stored && payer.bytes + weight > limits::kWaitingBytesPerSponsorMax) {
    const BlockRef highest = *payer.tops.rbegin();
    if (highest.round <= top.round) return {};
    Remove(highest);
  }
  payer.tops.insert(top);
  payer.bytes += weight;
  if (waiter.parcel.message->skip() != nullptr) skips_.insert(top);

  std::vector<BlockRef> fresh;
  waiter.missing = waiter.needs.size();
  for (const BlockRef& need : waiter.needs) {
    const auto [want, added] = wants_.try_emplace(need);
    want->second.dependents.insert(top);
    waiter.over_budget |= want->second.deferred;
    if (added) fresh.push_back(need);
  }
  const AuthorSet sponsors = std::exchange(waiter.sponsors, {});
  waiters_.emplace(top, std::move(waiter));
  Sponsor(top, sponsors);
  return fresh;
}

bool WaitingRoom::Sponsor(const BlockRef& top, const AuthorSet& sponsors) {
  if (!waiters_.contains(top)) return false;
  for (std::vector<BlockRef> tops{top}; !tops.empty();) {
    Waiter& waiter = waiters_.at(tops.back());
    tops.pop_back();
    if ((sponsors - waiter.sponsors).empty()) continue;
    waiter.sponsors = waiter.sponsors | sponsors;
    for (const BlockRef& need : waiter.needs) {
      const auto want = wants_.find(need);
      if (want == wants_.end()) continue;
      want->second.sponsors = want->second.sponsors | sponsors;
      if (const BlockRef* below = TopOf(need)) tops.push_back(*below);
    }
  }
  return true;
}

WaitingRoom::Waiter WaitingRoom::Remove(const BlockRef& top) {
  Waiter waiter = std::move(waiters_.extract(top).mapped());
  const BlockRef& key = waiter.parcel.message->top;
  Payer& payer = payers_[waiter.payer];
  payer.tops.erase(key);
  payer.bytes -= WeightOf(waiter.parcel);
  skips_.erase(key);
  for (const BlockRef& need : waiter.needs) {
    const auto want = wants_.find(need);
    if (want == wants_.end()) continue;
    want->second.dependents.erase(key);
    if (want->second.dependents.empty()) wants_.erase(want);
  }
  return waiter;
}

void WaitingRoom::Release(const BlockRef& ref, bool over_budget, std::vector<Waiter>& ready) {
  const auto want = wants_.extract(ref);
  if (want.empty()) return;
  for (const BlockRef& top : want.mapped().dependents) {
    Waiter& waiter = waiters_.at(top);
    waiter.over_budget |= over_budget;
    if (--waiter.missing == 0) ready.push_back(Remove(top));
  }
}

void WaitingRoom::Sink(Round lowest, std::vector<Waiter>& ready) {
  while (!waiters_.empty() && waiters_.begin()->first.round < lowest) {
    Remove(waiters_.begin()->first);
  }
  while (!wants_.empty() && wants_.begin()->first.round < lowest) {
    Release(wants_.begin()->first, /*over_budget=*/false, ready);
  }
}

bool WaitingRoom::Defer(const BlockRef& ref) {
  const auto want = wants_.find(ref);
  if (want == wants_.end() || std::exchange(want->second.deferred, true)) return false;
  for (const BlockRef& top : want->second.dependents) waiters_.at(top).over_budget = true;
  return true;
}

AuthorSet WaitingRoom::SponsorsOf(const BlockRef& ref) const {
  const auto want = wants_.find(ref);
  return want == wants_.end() ? AuthorSet() : want->second.sponsors;
}

AuthorSet WaitingRoom::SponsorsOf(const Signed& message) const {
  if (message.skip() == nullptr) return SponsorsOf(message.top);
  AuthorSet sponsors;
  // Visits each round in which something is wanted once.
  for (auto want = wants_.lower_bound(StartOf(message.first_round()));
       want != wants_.end() && want->first.round <= message.top.round;
       want = wants_.lower_bound(StartOf(want->first.round + 1))) {
    sponsors = sponsors | SponsorsOf(message.At(want->first.round));
  }
  return sponsors;
}

const BlockRef* WaitingRoom::TopOf(const BlockRef& ref) const {
  if (const auto waiter = waiters_.find(ref); waiter != waiters_.end()) return &waiter->first;
  for (auto top = skips_.lower_bound(StartOf(ref.round)); top != skips_.end(); ++top) {
    if (top->author != ref.author) continue;
    const Signed& skip = *waiters_.at(*top).parcel.message;
    if (skip.first_round() <= ref.round && skip.At(ref.round) == ref) return &*top;
  }
  return nullptr;
}

bool WaitingRoom::Holds(const BlockRef& ref) const { return TopOf(ref) != nullptr; }

SignedPtr WaitingRoom::Claiming(ValidatorId author, Round first, Round last) const {
  for (Round round = first; round <= last; ++round) {
    const auto waiter = waiters_.lower_bound({round, author});
    if (waiter == waiters_.end()) break;
    if (waiter->first.round == round && waiter->first.author == author) {
      return waiter->second.parcel.message;
    }
  }
  for (auto top = skips_.lower_bound(StartOf(last + 1)); top != skips_.end(); ++top) {
    if (top->author != author) continue;
    const SignedPtr& skip = waiters_.at(*top).parcel.message;
    if (skip->first_round() <= last) return skip;
  }
  return nullptr;
}

size_t WaitingRoom::bytes() const {
  size_t bytes = 0;
  for (const Payer& payer : payers_) bytes += payer.bytes;
  return bytes;
}

}  // namespace bowhead
