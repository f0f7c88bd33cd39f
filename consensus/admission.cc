#include "consensus/admission.h"

#include <algorithm>

#include "consensus/clause.h"
#include "consensus/fill.h"

namespace bowhead {

Admission::Admission(const Chain& chain, Dag& dag, Dossiers& dossiers, bool unlimited_novelty)
    : chain_(chain),
      dag_(dag),
      dossiers_(dossiers),
      room_(chain.size()),
      budget_(chain, unlimited_novelty) {}

void Admission::Offer(Parcel parcel, ValidatorId from) {
  const Signed& message = *parcel.message;
  dossiers_.Observe(parcel.message);
  if (dag_.Satisfies(message.top)) return;
  if (message.top.round - dag_.highest() > limits::kRoundsAheadMax) return;

  const AuthorSet wanted_by = room_.SponsorsOf(message);
  const AuthorSet sponsors = wanted_by | AuthorSet{from};
  if (room_.Sponsor(message.top, sponsors)) return;

  const int twins = CountTwins(parcel.message);
  // An exposed author's blocks are cited only as a last resort. Held without need, their payloads
  // would stay in memory until the floor passed them.
  const bool unasked = from == message.author() && wanted_by.empty();
  if (unasked && (!stalled_ || twins > 0) && dossiers_.Exposed().Contains(from)) return;
  if (twins > 0 && !budget_.Charge(sponsors, twins)) {
    room_.Defer(message.top);
    ++deferrals_;
    return;
  }
  Enter({.parcel = std::move(parcel), .payer = from, .sponsors = sponsors});
}

void Admission::Restore(Parcel parcel) {
  const Signed& message = *parcel.message;
  dossiers_.Observe(parcel.message);
  if (dag_.Satisfies(message.top) || room_.Holds(message.top)) return;
  const ValidatorId author = message.author();
  Enter({.parcel = std::move(parcel), .payer = author, .sponsors = {author}, .stored = true});
}

bool Admission::OnFloor() {
  std::vector<Waiter> ready;
  room_.Sink(dag_.lowest(), ready);
  if (ready.empty()) return false;
  AdmitAll(std::move(ready));
  return true;
}

void Admission::OnStall() {
  stalled_ = true;
  budget_.Relieve(chain_.everyone() - dossiers_.Exposed());
}

int Admission::Allowance(const BlockRef& wanted, const AuthorSet& sponsors) {
  if (dag_.layer(wanted.round).Of(wanted.author) == nullptr) return 1;
  const int credit = budget_.Credit(sponsors);
  if (credit == 0 && room_.Defer(wanted)) ++deferrals_;
  return credit;
}

int Admission::CountTwins(const SignedPtr& message) {
  const Round first = std::max(message->first_round(), dag_.lowest());
  SignedPtr rival = room_.Claiming(message->author(), first, message->top.round);
  const bool rival_waits = rival != nullptr;
  int twins = 0;
  for (Round round = first; round <= std::min(message->top.round, dag_.highest()); ++round) {
    const Vertex* other = dag_.layer(round).Of(message->author());
    if (other == nullptr || other->origin->digest == message->digest) continue;
    rival = other->origin;
    ++twins;
  }
  if (!rival) return 0;
  dossiers_.Expose({rival, message});
  // A waiting rival may yet take any of the rounds.
  return rival_waits ? static_cast<int>(message->top.round - first + 1) : twins;
}

void Admission::Enter(Waiter waiter) {
  const auto need = [&](const BlockRef& ref) {
    if (!dag_.Satisfies(ref)) waiter.needs.push_back(ref);
  };
  if (const BlockHeader* block = waiter.parcel.message->block()) {
    std::ranges::for_each(block->parents, need);
    std::ranges::for_each(block->late, need);
  } else {
    need(waiter.parcel.message->skip()->anchor);
    need(waiter.parcel.message->skip()->target);
  }
  if (waiter.needs.empty()) {
    AdmitAll({std::move(waiter)});
  } else {
    std::ranges::copy(room_.Add(std::move(waiter)), std::back_inserter(changes_.wanted));
  }
}

void Admission::AdmitAll(std::vector<Waiter> ready) {
  for (size_t next = 0; next < ready.size(); ++next) {
    const Waiter waiter = std::move(ready[next]);
    if (waiter.parcel.message->block() != nullptr) {
      AdmitBlock(waiter, ready);
    } else {
      AdmitFill(waiter, ready);
    }
  }
  if (const Round frontier = dag_.Frontier(chain_.rule().quorum); frontier > frontier_) {
    budget_.Refill(frontier - std::exchange(frontier_, frontier));
    stalled_ = false;
  }
}

void Admission::AdmitBlock(const Waiter& waiter, std::vector<Waiter>& ready) {
  const Signed& message = *waiter.parcel.message;
  Insert({.ref = message.top,
          .parents = dag_.Resolve(message.block()->parents),
          .timestamp = message.block()->timestamp,
          .payload = waiter.parcel.payload},
         waiter, ready);
}

// Filled blocks pass the ordinary check one by one, as a chain of sent blocks would. They are
// empty: the donor's transactions are delivered with the donor.
void Admission::AdmitFill(const Waiter& waiter, std::vector<Waiter>& ready) {
  const Signed& message = *waiter.parcel.message;
  const Vertex* previous = dag_.Find(message.skip()->anchor);
  for (const Vertex* donor : Donors(dag_, *message.skip())) {
    const BlockRef ref = message.At(donor->ref.round);
    const Vertex* block = dag_.Find(ref);
    if (block == nullptr) {
      block = Insert({.ref = ref, .parents = FilledParents(dag_, *donor, previous)}, waiter, ready);
    }
    if (block == nullptr) return;
    previous = block;
  }
}

const Vertex* Admission::Insert(Vertex block, const Waiter& waiter, std::vector<Waiter>& ready) {
  if (!KeepsClause(dag_, chain_.rule(), block.ref.round, block.parents)) {
    changes_.refusal = fmt::format("{} is invalid: its parents show that one of them equivocates",
                                   waiter.parcel.message->Name());
    return nullptr;
  }
  block.origin = waiter.parcel.message;
  block.over_budget = waiter.over_budget;
  const Vertex& held = dag_.Insert(std::move(block));
  if (!waiter.stored || held.filled()) changes_.admitted.emplace_back(held.ref, waiter.parcel);
  room_.Release(held.ref, held.over_budget, ready);
  return &held;
}

}  // namespace bowhead
