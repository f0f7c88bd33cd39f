// Adversaries that abuse Safe Skip.
#include <algorithm>
#include <utility>

#include "consensus/sequencer.h"
#include "sim/adversaries/cards.h"

namespace bowhead::sim {
namespace {

// Sits out a few rounds at a time, and comes back with a skip to any recent block. Around it go
// skips that overlap it or old blocks, that name invented blocks, or that are malformed.
class BadSkip : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    Round& pause_ends = pause_ends_[turn.self];
    if (pause_ends < header.round) {
      if (random_.Percent(15)) pause_ends = header.round + random_.Between(1, 12);
      return Adversary::Build(turn, std::move(header));
    }
    if (turn.dag.highest() <= pause_ends) return;

    const BlockRef anchor = tips_[turn.self];
    const Layer& layer = turn.dag.layer(turn.dag.highest() - random_.Between(0, 1));
    const AuthorSet donors = layer.authors() - AuthorSet{turn.self};
    if (donors.empty()) return;
    const BlockRef target = layer.Of(random_.Pick(donors))->ref;
    const AuthorSet misled = random_.Sample(victims(), random_.Between(0, victims().Weight()));
    const BlockRef rival = layer.Of(random_.Pick(donors))->ref;
    Push(Spoil({anchor, rival}, std::move(header)), misled);
    Publish(Sign(SkipHeader{anchor, target}), victims());
    pause_ends = {};
  }

  Parcel Spoil(SkipHeader skip, BlockHeader block) {
    switch (random_.Between(0, 7)) {
      case 0:
        return Sign(std::move(block));
      case 1:
        skip.anchor = world_.chain.Genesis(skip.anchor.author);
        break;
      case 2:
        skip.anchor.digest = random_.AnyDigest();
        break;
      case 3:
        skip.target.digest = random_.AnyDigest();
        break;
      case 4:
        skip.target.round = Round(limits::kOrdinalMax);
        break;
      case 5:
        skip.target.round = skip.anchor.round;
        break;
      case 6:
        skip.target.author = skip.anchor.author;
        break;
      default:
        break;
    }
    return Sign(skip);
  }

  PerValidator<Round> pause_ends_{world_.chain.size()};
};

// Is silent for long, sends each validator another skip message, and stops. Every round of the
// window then has a twin in each correct validator's history.
class SplitSkip : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  // Until then it builds in secret, which keeps its turns coming.
  void Build(const Turn& turn, BlockHeader header) override {
    if (!IsTime()) return Publish(Sign(std::move(header)), {});
    std::vector<BlockRef> targets;
    for (Round round = turn.dag.highest(); round > std::max(turn.dag.lowest(), Round(0));) {
      const Layer& layer = turn.dag.layer(round);
      for (const ValidatorId id : layer.authors() & victims()) targets.push_back(layer.Of(id)->ref);
      round = std::ssize(targets) < victims().Weight() ? round - 1 : Round(0);
    }
    if (targets.empty()) return;
    for (size_t next = 0; const ValidatorId victim : victims()) {
      const BlockRef& target = targets[next++ % targets.size()];
      Push(Sign(SkipHeader{world_.chain.Genesis(turn.self), target}), {victim});
    }
    Silence(turn.self);
  }

  bool Tamper(ValidatorId /*member*/, Message& message) override {
    return std::holds_alternative<Fetch>(message);
  }
};

}  // namespace

std::unique_ptr<Adversary> MakeBadSkip(World& world, Network& network) {
  return std::make_unique<BadSkip>(world, network);
}

std::unique_ptr<Adversary> MakeSplitSkip(World& world, Network& network) {
  return std::make_unique<SplitSkip>(world, network);
}

}  // namespace bowhead::sim
