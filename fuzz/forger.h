#pragma once

#include "fuzz/cluster.h"
#include "fuzz/dice.h"

namespace bowhead {

// The faulty member. It builds its messages from what a correct validator, the `model`, holds, so
// that they pass every hash and mostly make sense; the dice choose where they do not.
class Forger {
 public:
  Forger(const TestChain& chain, const Cluster& cluster, Dice& dice)
      : chain_(chain), cluster_(cluster), dice_(dice) {}

  Message Forge(ValidatorId model);
  // The next block of its own chain.
  Parcel Block(ValidatorId model);

 private:
  const Dag& dag() const { return cluster_.replica(model_).dag(); }
  int64_t Near(int64_t usual);
  BlockRef Pick(Round round, ValidatorId author);
  BlockRef PickAny();
  Parcel Keep(Parcel parcel);
  Parcel AnySigned();
  Parcel Skip();
  Report MakeReport();
  Fetch MakeFetch();
  Fetched MakeReply();
  CheckpointOffer MakeOffer();

  const TestChain& chain_;
  const Cluster& cluster_;
  Dice& dice_;
  ValidatorId model_;
  std::vector<Parcel> signed_;
};

}  // namespace bowhead
