#pragma once

#include <array>
#include <vector>

#include "consensus/dag.h"
#include "consensus/rules/rule.h"
#include "consensus/schedule.h"

namespace bowhead {

// The votes, certificates and evidence for one slot. Each block is counted once, as it arrives.
class Tally {
 public:
  // Blocks of one round, and their authors.
  struct Backers {
    BlockSet blocks;
    AuthorSet authors;

    void Add(const Vertex& block) {
      blocks.Insert(block.position);
      authors.Insert(block.ref.author);
    }
  };

  struct Candidate {
    const Vertex* block = nullptr;
    // For each round from the slot's to the one below the votes: the blocks that reach this one.
    std::array<BlockSet, 3> reach;
    Backers votes;
    Backers certificates;
    Backers evidence;
  };

  // The slot must stay above the floor while the tally is used.
  Tally(const Dag& dag, const Rule& rule, Slot slot) : dag_(&dag), rule_(&rule), slot_(slot) {}

  // Counts the blocks that have come since the last call.
  void Update();

  const Slot& slot() const { return slot_; }
  // The leader's blocks, least digest first: that one wins every tie.
  const std::vector<Candidate>& candidates() const { return candidates_; }
  Support SupportFor(const Candidate& candidate) const;
  Support SupportFor(const Candidate& candidate, const Cone& within) const;
  Opposition opposition() const;

 private:
  Round voting_round() const { return slot_.round + rule_->VoteOffset(); }
  void CountCandidate(const Vertex& block);
  void CountRelay(const Vertex& block, int offset);
  void CountVoter(const Vertex& block);
  void CountDecider(const Vertex& block);

  const Dag* dag_;
  const Rule* rule_;
  Slot slot_;
  // How many blocks have been counted in each round from the slot's up.
  std::array<size_t, 5> counted_{};
  std::vector<Candidate> candidates_;
  BlockSet voting_blocks_;
  AuthorSet blames_;
  AuthorSet without_evidence_;
};

}  // namespace bowhead
