#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "consensus/dag.h"
#include "node/peers.h"

namespace bowhead {

// Fetches the rounds between a lagging node's frontier and the committee's, in stretches, from
// several peers at once. Nothing is taken on trust: the blocks go through ordinary admission, and a
// peer whose stretch comes late or leaves the frontier short is rested while another serves it.
class CatchUp {
 public:
  struct Delivery {
    ValidatorId peer;
    std::vector<Parcel> parcels;
  };

  CatchUp(const Chain& chain, const Dag& dag, Peers& peers);

  bool active() const { return active_; }

  // Keeps the reply, and returns true, if it answers a request made here.
  bool OnFetched(ValidatorId peer, Fetched& reply, Instant now);
  // The next stretch in order, if it has come. Admit it before calling again, or polling.
  std::optional<Delivery> TakeNext(Instant now);
  void Poll(Instant now, Effects& effects);

 private:
  struct Stretch {
    BlockRef from;
    Round to;
    // The request that awaits an answer or has one, or 0.
    uint64_t id = 0;
    ValidatorId peer;
    Instant asked_at;
    std::optional<std::vector<Parcel>> parcels;
    bool delivered = false;
    // The reply stopped early without cause, so its peer earns nothing by it.
    bool thin = false;
  };
  struct Record {
    int strikes = 0;
    Instant rests_until;
    // How long its last reply took, or 0.
    Duration took{0};
  };

  Round Frontier() const { return dag_.Frontier(chain_.rule().quorum); }
  Duration PatienceWith(ValidatorId peer) const;
  void Rest(ValidatorId peer, Instant now);
  void Strike(Stretch& stretch, Instant now);
  void Assign(Stretch& stretch, Instant now, Effects& effects);

  const Chain& chain_;
  const Dag& dag_;
  Peers& peers_;
  Duration timeout_;

  bool active_ = false;
  std::deque<Stretch> stretches_;
  // The rounds in a new stretch, adapted so that one reply holds it.
  int64_t span_ = 8;
  PerValidator<Record> records_;
};

}  // namespace bowhead
