// Adversaries that show different blocks to different validators.
#include <algorithm>
#include <utility>

#include "sim/adversaries/cards.h"

namespace bowhead::sim {
namespace {

// Forks its chain for a few rounds, most often where it leads, and shows each branch to half of the
// committee. The branches vote differently. An exposed author is hardly cited, so between forks it
// behaves until the floor has passed the evidence, and members take turns. Members also cite each
// other's abandoned branches late.
class Equivocate : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  static constexpr int kPauseRoundsMax = 32;

  struct Fork {
    BlockRef side;
    AuthorSet audience;
    Round last;
    Round next;
  };

  void Build(const Turn& turn, BlockHeader header) override {
    const Round round = header.round;
    Fork& fork = forks_[turn.self];
    if (round > fork.next && random_.Percent(Leaders(turn, round).Contains(turn.self) ? 50 : 5)) {
      const int halves = victims().Weight() + random_.Between(0, 1);
      fork.audience = random_.Sample(victims(), halves / 2);
      fork.side = tips_[turn.self];
      fork.last = round + random_.Between(0, world_.chain.rule().wave - 1);
      fork.next = fork.last + std::min(world_.chain.parameters().depth, kPauseRoundsMax) +
                  world_.chain.rule().wave;
    }
    std::optional<BlockHeader> twin;
    if (round <= fork.last) twin = Draft(turn, fork.side, Leaders(turn, round - 1));
    if (!twin) {
      Publish(Sign(CiteSideBranch(turn, std::move(header))), victims());
      return;
    }
    Publish(Sign(*std::move(twin)), fork.audience);
    fork.side = tips_[turn.self];
    Publish(Sign(std::move(header)), victims() - fork.audience);
    if (round == fork.last && random_.Percent(50)) std::swap(fork.side, tips_[turn.self]);
  }

  BlockHeader CiteSideBranch(const Turn& turn, BlockHeader header) {
    const BlockRef& side = forks_[random_.Pick(members())].side;
    const bool is_parent = std::ranges::count(header.parents, side.author, &BlockRef::author) > 0;
    if (!is_parent && side.round < header.round && turn.dag.Find(side) != nullptr) {
      header.late.push_back(side);
    }
    return header;
  }

  PerValidator<Fork> forks_{world_.chain.size()};
};

// Gives each validator a branch of its own for a few rounds, and then answers nobody. Correct
// blocks then stand on twins that only their authors hold.
class SplitThenSilent : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    if (!IsTime()) return Adversary::Build(turn, std::move(header));
    PerValidator<BlockRef>& branches = branches_[turn.self];
    if (branches.size() == 0) branches = PerValidator(world_.chain.size(), tips_[turn.self]);
    if (!last_) last_ = header.round + random_.Between(0, 3);
    for (const ValidatorId victim : victims()) {
      Publish(Sign(Draft(turn, branches[victim]).value_or(header)), {victim});
      branches[victim] = tips_[turn.self];
    }
    if (header.round >= *last_) Silence(turn.self);
  }

  PerValidator<PerValidator<BlockRef>> branches_{world_.chain.size()};
  std::optional<Round> last_;
};

}  // namespace

std::unique_ptr<Adversary> MakeEquivocate(World& world, Network& network) {
  return std::make_unique<Equivocate>(world, network);
}

std::unique_ptr<Adversary> MakeSplitThenSilent(World& world, Network& network) {
  return std::make_unique<SplitThenSilent>(world, network);
}

}  // namespace bowhead::sim
