// Adversaries that try to fill a correct validator's memory.
#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "sim/adversaries/cards.h"
#include "sim/transaction.h"

namespace bowhead::sim {
namespace {

// Signs a flood of twins in every round. Each validator gets another one first, and so may cite it.
class TwinFlood : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  void Build(const Turn& turn, BlockHeader header) override {
    for (const ValidatorId victim : victims()) Publish(Sign(header), {victim});
    std::vector<Parcel> twins;
    twins.reserve(world_.scenario.intensity);
    for (int i = 0; i < world_.scenario.intensity; ++i) twins.push_back(Sign(header));
    Push(twins.front(), victims());
    Smuggle(turn.self, twins);
  }
};

// Members cite each other's twins, so that a block's history doubles with each round down. They
// push the top of such a tree, serve the rest, and send it unasked as well. A lone member can only
// grow many chains side by side.
class Doubling : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  using Level = PerValidator<std::vector<BlockRef>>;

  void Build(const Turn& turn, BlockHeader header) override {
    const int height = std::min<int>(std::bit_width<unsigned>(world_.scenario.intensity),
                                     world_.chain.parameters().depth);
    const Round top = header.round;
    Adversary::Build(turn, std::move(header));
    if (turn.self != *members().begin() || top < next_ + height) return;
    next_ = top;

    std::vector<Parcel> tree;
    Level below(world_.chain.size());
    for (int level = height - 1; level >= 0; --level) {
      below = Grow(turn, top - level, size_t{1} << level, below, tree);
    }
    if (tree.empty()) return;
    Push(tree.back(), victims());
    Smuggle(tree.back().message->author(), tree);
  }

  // Each member's twin i stands on the twins 2i of its own, and 2i+1 of the others.
  Level Grow(const Turn& turn, Round round, size_t width, const Level& below,
             std::vector<Parcel>& tree) {
    Level level(world_.chain.size());
    for (const ValidatorId member : members()) {
      const Vertex* own = turn.dag.layer(round - 1).Of(member);
      const auto plain = own != nullptr ? Draft(turn, own->ref) : std::nullopt;
      for (size_t i = 0; plain && i < width; ++i) {
        BlockHeader header = *plain;
        for (const ValidatorId author : members()) {
          if (below[author].empty()) continue;
          std::erase_if(header.parents, [&](const BlockRef& ref) { return ref.author == author; });
          header.parents.push_back(below[author][2 * i + (author == member ? 0 : 1)]);
        }
        Share(tree.emplace_back(Sign(std::move(header))));
        level[member].push_back(tree.back().message->top);
      }
    }
    return level;
  }

  Round next_;
};

// Streams heavy blocks on invented parents: for every round that a validator would let wait, and
// for rounds far beyond. Its own chain stays behind them, so that no twin exposes it.
class FarFuture : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  static constexpr int kBlocksPerTurnMax = 64;
  static constexpr int kBytesPerIntensity = 64;

  void Build(const Turn& turn, BlockHeader header) override {
    Round& next = next_[turn.self];
    if (next == Round(0)) next = header.round + limits::kRoundsAheadMax / 8;
    const int count = std::min(world_.scenario.intensity, kBlocksPerTurnMax);
    for (int i = 0; i < count && next < header.round + limits::kRoundsAheadMax; ++i) {
      Push(Invent(turn.self, ++next, ballast_), victims());
    }
    const Round huge(limits::kOrdinalMax + 1 - header.round.value % 1024);
    Push(Invent(turn.self, huge, {}), victims());
    Adversary::Build(turn, std::move(header));
  }

  Parcel Invent(ValidatorId author, Round round, const Payload& payload) {
    BlockHeader header{.round = round, .author = author};
    const Digest digest = random_.AnyDigest();
    for (const ValidatorId id : world_.chain.everyone()) {
      header.parents.push_back({round - 1, id, digest});
    }
    return SignBlock(world_.chain, std::move(header), payload, SignTrivially);
  }

  PerValidator<Round> next_{world_.chain.size()};
  const Payload ballast_ =
      Pack(std::string(std::min<size_t>(kBytesPerIntensity * world_.scenario.intensity,
                                        limits::kTransactionBytesMax),
                       '\0'));
};

}  // namespace

std::unique_ptr<Adversary> MakeTwinFlood(World& world, Network& network) {
  return std::make_unique<TwinFlood>(world, network);
}

std::unique_ptr<Adversary> MakeDoubling(World& world, Network& network) {
  return std::make_unique<Doubling>(world, network);
}

std::unique_ptr<Adversary> MakeFarFuture(World& world, Network& network) {
  return std::make_unique<FarFuture>(world, network);
}

}  // namespace bowhead::sim
