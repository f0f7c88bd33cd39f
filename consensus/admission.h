#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "consensus/dag.h"
#include "consensus/dossiers.h"
#include "consensus/novelty.h"
#include "consensus/waiting_room.h"

namespace bowhead {

// The only way into the DAG. A block is admitted once its whole history above the floor is held and
// it passes the checks that need that history. Until then it waits, within bounds. Whatever is
// dropped can be offered again: no digest is ever blacklisted.
class Admission {
 public:
  struct Changes {
    // Newly admitted, and not yet in the store. A filled block comes with its skip message.
    std::vector<std::pair<BlockRef, Parcel>> admitted;
    // Newly wanted by a waiting block.
    std::vector<BlockRef> wanted;
    // Why the last invalid block was dropped, or empty.
    std::string refusal;
  };

  Admission(const Chain& chain, Dag& dag, Dossiers& dossiers, bool unlimited_novelty);

  void Offer(Parcel parcel, ValidatorId from);
  // For what the own store holds, which no limit applies to.
  void Restore(Parcel parcel);
  // Call after the floor has risen. Returns whether that completed a waiting block.
  bool OnFloor();
  // A timeout has passed without a quorum.
  void OnStall();

  // How many blocks of the author, from the wanted one down, the novelty budget lets the node fetch
  // now. With none, what waits for the block is deferred.
  int Allowance(const BlockRef& wanted, const AuthorSet& sponsors);

  Changes TakeChanges() { return std::exchange(changes_, {}); }
  const WaitingRoom& waiting() const { return room_; }
  int64_t deferrals() const { return deferrals_; }

 private:
  using Waiter = WaitingRoom::Waiter;

  // Returns how many twins the message would add, and exposes its author if it adds any.
  int CountTwins(const SignedPtr& message);
  void Enter(Waiter waiter);
  void AdmitAll(std::vector<Waiter> ready);
  void AdmitBlock(const Waiter& waiter, std::vector<Waiter>& ready);
  void AdmitFill(const Waiter& waiter, std::vector<Waiter>& ready);
  // Null if the block is invalid.
  const Vertex* Insert(Vertex block, const Waiter& waiter, std::vector<Waiter>& ready);

  const Chain& chain_;
  Dag& dag_;
  Dossiers& dossiers_;
  WaitingRoom room_;
  NoveltyBudget budget_;
  Round frontier_;
  bool stalled_ = false;
  int64_t deferrals_ = 0;
  Changes changes_;
};

}  // namespace bowhead
