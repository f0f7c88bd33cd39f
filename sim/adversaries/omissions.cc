// Adversaries that sign one block a round, and choose who gets it and when.
#include <utility>

#include "consensus/sequencer.h"
#include "sim/adversaries/cards.h"

namespace bowhead::sim {
namespace {

// Keeps its connections open, and sends nothing.
class Silent : public Adversary {
 public:
  Silent(World& world, Network& network) : Adversary(world, network) {
    for (const ValidatorId member : members()) Silence(member);
  }
};

// Sends each block to some validators at once, and to others late or never, so that it arrives
// around the floor. It often withholds its votes, and leaves half of all queries unanswered.
class Withhold : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    if (random_.Percent(50)) {
      header = Draft(turn, tips_[turn.self], Leaders(turn, header.round - 1)).value_or(header);
    }
    if (random_.Percent(15)) favoured_ = random_.Between(0, victims().Weight());
    const Parcel block = Sign(std::move(header));
    const AuthorSet first = random_.Sample(victims(), favoured_);
    Publish(block, first);
    const Duration lateness = 2 * world_.chain.parameters().depth * world_.scenario.DelayMax();
    for (const ValidatorId victim : victims() - first) {
      if (random_.Percent(50)) continue;
      world_.timeline.After(random_.UpTo(lateness),
                            [this, block, victim] { Push(block, {victim}); });
    }
  }

  bool Tamper(ValidatorId /*member*/, Message& message) override {
    return std::holds_alternative<Fetch>(message) || random_.Percent(50);
  }

  int favoured_ = 1;
};

// Builds the moment that it has a quorum without the first leader, to hurry others past leaders.
class Rush : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    const Round below = header.round - 1;
    const ValidatorId leader =
        turn.sequencer.ScheduleAt(below).SlotAt(world_.chain, below, 0).leader;
    header = Draft(turn, tips_[turn.self], {leader}).value_or(header);
    const bool votes =
        leader != turn.self && std::ranges::count(header.parents, leader, &BlockRef::author) > 0;
    // It votes only once a round has gone by without it and there was no other way.
    if (!votes || turn.dag.highest() > header.round) Adversary::Build(turn, std::move(header));
  }
};

// Builds a long chain in secret, sends it to one validator, and dies.
class Hoard : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    std::vector<Parcel>& chain = chains_[turn.self];
    Publish(chain.emplace_back(Sign(std::move(header))), {});
    if (!IsTime()) return;
    const ValidatorId victim = random_.Pick(victims());
    for (const Parcel& block : chain) Push(block, {victim});
    Silence(turn.self);
  }

  bool Tamper(ValidatorId member, Message& message) override {
    if (auto* report = std::get_if<Report>(&message)) report->tip = world_.chain.Genesis(member);
    return !IsBulk(message);
  }

  PerValidator<std::vector<Parcel>> chains_{world_.chain.size()};
};

// One member helps the first correct validator, and no other, to a commit. Another gives it a block
// that cites an invented digest, which only that commit's floor makes complete. Then all stop, and
// the others cannot admit what the victim builds on it.
class FloorTrap : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    const int depth = world_.chain.parameters().depth;
    if (!slot_ && IsTime() && header.round > Round(depth)) slot_ = header.round + 1;
    const Round deciding = slot_.value_or(header.round) + (world_.chain.rule().Delays() - 1);
    const bool poisons = turn.self == *members().begin();
    if (!slot_ || header.round < (poisons ? deciding - 1 : deciding)) {
      return Adversary::Build(turn, std::move(header));
    }
    if (poisons) {
      AuthorSet absent = world_.chain.everyone();
      for (const BlockRef& parent : header.parents) absent.Erase(parent.author);
      if (!absent.empty()) header.late = {{*slot_ - depth, *absent.begin(), random_.AnyDigest()}};
    }
    Publish(Sign(std::move(header)), {*victims().begin()});
    Silence(turn.self);
  }

  std::optional<Round> slot_;
};

}  // namespace

std::unique_ptr<Adversary> MakeSilent(World& world, Network& network) {
  return std::make_unique<Silent>(world, network);
}

std::unique_ptr<Adversary> MakeWithhold(World& world, Network& network) {
  return std::make_unique<Withhold>(world, network);
}

std::unique_ptr<Adversary> MakeRush(World& world, Network& network) {
  return std::make_unique<Rush>(world, network);
}

std::unique_ptr<Adversary> MakeHoard(World& world, Network& network) {
  return std::make_unique<Hoard>(world, network);
}

std::unique_ptr<Adversary> MakeFloorTrap(World& world, Network& network) {
  return std::make_unique<FloorTrap>(world, network);
}

}  // namespace bowhead::sim
