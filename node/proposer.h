#pragma once

#include <cstdint>
#include <optional>

#include "node/effects.h"
#include "node/mempool.h"
#include "pacemaker/pacemaker.h"

namespace bowhead {

// Extends the own chain: with one block in every round, or with a skip message if it is far behind.
class Proposer {
 public:
  Proposer(const Chain& chain, ValidatorId self, Dag& dag, const Sequencer& sequencer,
           Mempool& mempool);

  struct Situation {
    AuthorSet linked;
    AuthorSet exposed;
    // Nothing has committed since the start, so the node does not idle yet.
    bool starting = false;
    Instant now;
    WallTime wall;
  };

  // Goes on from this own block.
  void Start(const BlockRef& tip, Instant now);
  void Poll(const Situation& situation, Effects& effects);
  void OnDurable(const std::vector<Parcel>& own, Effects& effects);

  Pacemaker& pacemaker() { return pacemaker_; }
  // The newest own block that is durable.
  const BlockRef& tip() const { return tip_; }
  // The highest round that is signed or about to be.
  Round promised() const { return promised_; }
  // The last poll found no quorum to build on.
  bool starved() const { return starved_; }
  int64_t skips_sent() const { return skips_sent_; }
  int64_t timeouts() const { return pacemaker_.timeouts(); }

 private:
  bool ShouldSkip() const;
  std::vector<Draft> DraftBlocks(const Builder& builder, Parents parents, WallTime wall);
  void Promise(Round round, Instant now);

  const Chain& chain_;
  ValidatorId self_;
  Dag& dag_;
  const Sequencer& sequencer_;
  Mempool& mempool_;
  Pacemaker pacemaker_;

  BlockRef tip_;
  Round promised_;
  bool starved_ = false;
  // Exposed authors that the quorum does without. They get new blocks only by asking.
  AuthorSet shunned_;
  int64_t skips_sent_ = 0;
};

}  // namespace bowhead
