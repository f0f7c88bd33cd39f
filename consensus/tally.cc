#include "consensus/tally.h"

#include <algorithm>

namespace bowhead {

void Tally::Update() {
  const int voting = rule_->VoteOffset();
  const int top = rule_->certificate ? voting + 1 : voting;
  // A block comes after its history, so counting from the lowest round up misses nothing.
  for (int offset = 0; offset <= top; ++offset) {
    const Layer& layer = dag_->layer(slot_.round + offset);
    for (size_t& next = counted_[offset]; next < layer.size(); ++next) {
      if (offset == 0) {
        CountCandidate(layer[next]);
      } else if (offset < voting) {
        CountRelay(layer[next], offset);
      } else if (offset == voting) {
        CountVoter(layer[next]);
      } else {
        CountDecider(layer[next]);
      }
    }
  }
}

void Tally::CountCandidate(const Vertex& block) {
  if (block.ref.author != slot_.leader) return;
  const auto place = std::ranges::find_if(
      candidates_, [&](const Candidate& other) { return block.ref < other.block->ref; });
  candidates_.insert(place, {.block = &block})->reach[0].Insert(block.position);
}

void Tally::CountRelay(const Vertex& block, int offset) {
  for (Candidate& candidate : candidates_) {
    if (block.parents.CountShared(candidate.reach[offset - 1]) > 0) {
      candidate.reach[offset].Insert(block.position);
    }
  }
}

void Tally::CountVoter(const Vertex& block) {
  voting_blocks_.Insert(block.position);
  for (Candidate& candidate : candidates_) {
    if (block.parents.CountShared(candidate.reach[rule_->VoteOffset() - 1]) > 0) {
      candidate.votes.Add(block);
      return;
    }
  }
  blames_.Insert(block.ref.author);
}

void Tally::CountDecider(const Vertex& block) {
  // Parents have distinct authors, so counting them counts authors.
  const auto carried = [&](const Candidate& candidate) {
    return block.parents.CountShared(candidate.votes.blocks);
  };
  int voted_for = 0;
  for (Candidate& candidate : candidates_) {
    const int votes = carried(candidate);
    if (votes > 0) ++voted_for;
    if (votes >= *rule_->certificate) candidate.certificates.Add(block);
  }
  if (!rule_->evidence) return;

  const int needed = voted_for > 1 ? rule_->evidence->equivocal : rule_->evidence->plain;
  const auto has_enough = [&](const Candidate& candidate) { return carried(candidate) >= needed; };
  if (std::ranges::count_if(candidates_, has_enough) == 1) {
    std::ranges::find_if(candidates_, has_enough)->evidence.Add(block);
  } else {
    without_evidence_.Insert(block.ref.author);
  }
}

Support Tally::SupportFor(const Candidate& candidate) const {
  return {.votes = candidate.votes.authors.Weight(),
          .certificates = candidate.certificates.authors.Weight(),
          .evidence = candidate.evidence.authors.Weight()};
}

Support Tally::SupportFor(const Candidate& candidate, const Cone& within) const {
  const auto weigh = [&](const Backers& backers, Round round) {
    return dag_->layer(round).AuthorsOf(backers.blocks & within.At(round)).Weight();
  };
  return {.votes = weigh(candidate.votes, voting_round()),
          .certificates = weigh(candidate.certificates, voting_round() + 1),
          .evidence = weigh(candidate.evidence, voting_round() + 1)};
}

Opposition Tally::opposition() const {
  Opposition opposition{.blames = blames_.Weight(), .without_evidence = without_evidence_.Weight()};
  if (rule_->evidence) {
    const Layer& voters = dag_->layer(voting_round());
    opposition.dissent = voters.authors().Weight();
    for (const Candidate& candidate : candidates_) {
      const AuthorSet others = voters.AuthorsOf(voting_blocks_ - candidate.votes.blocks);
      opposition.dissent = std::min(opposition.dissent, others.Weight());
    }
  }
  return opposition;
}

}  // namespace bowhead
