#include "consensus/dag.h"

#include <algorithm>
#include <utility>

namespace bowhead {

AuthorSet Layer::AuthorsOf(const BlockSet& blocks) const {
  AuthorSet authors;
  blocks.ForEach([&](size_t position) { authors.Insert(blocks_[position]->ref.author); });
  return authors;
}

Dag::Dag(int validators, Round lowest)
    : validators_(validators),
      lowest_(lowest),
      empty_(validators),
      newest_(validators, lowest - 1),
      loaded_(validators) {}

Dag::Dag(const Chain& chain) : Dag(chain.size(), Round(0)) {
  for (const ValidatorId author : chain.everyone()) {
    const Vertex& genesis = Insert({.ref = chain.Genesis(author)});
    Mutable(Round(0)).delivered_.Insert(genesis.position);
  }
}

Round Dag::Frontier(int quorum) const {
  // Any block above the lowest round brings a quorum of the round below with it.
  const bool full = layer(highest()).authors().Weight() >= quorum;
  return full ? highest() : std::max(highest(), lowest_) - 1;
}

const Layer& Dag::layer(Round round) const {
  return round < lowest_ || round > highest() ? empty_ : layers_[round - lowest_];
}

const Vertex* Dag::Find(const BlockRef& ref) const {
  const Vertex* block = layer(ref.round).Of(ref.author);
  while (block != nullptr && block->ref.digest != ref.digest) block = block->twin;
  return block;
}

AuthorSet Dag::Loaded() const {
  AuthorSet authors;
  for (ValidatorId author; author.value < validators_; ++author) {
    if (loaded_[author] > 0) authors.Insert(author);
  }
  return authors;
}

BlockSet Dag::Resolve(std::span<const BlockRef> refs) const {
  BlockSet positions;
  for (const BlockRef& ref : refs) {
    if (const Vertex* block = Find(ref)) positions.Insert(block->position);
  }
  return positions;
}

const Vertex& Dag::Insert(Vertex block) {
  const BlockRef ref = block.ref;
  while (highest() < ref.round) layers_.emplace_back(validators_);
  Layer& layer = Mutable(ref.round);
  block.position = layer.size();
  block.twin = layer.first_[ref.author];
  Vertex& held = *layer.blocks_.emplace_back(std::make_unique<Vertex>(std::move(block)));
  layer.first_[ref.author] = &held;
  layer.authors_.Insert(ref.author);

  ++size_;
  ++version_;
  newest_[ref.author] = std::max(newest_[ref.author], ref.round);
  if (held.payload.count > 0) ++loaded_[ref.author];
  if (delivered_absent_.erase(ref) > 0) MarkDelivered({&ref, 1});
  return held;
}

std::vector<Vertex*> Dag::Mark(const Vertex& top, BlockSet Layer::* mark) {
  std::vector<Vertex*> marked;
  const auto visit = [&](Layer& layer, size_t position) {
    if ((layer.*mark).Contains(position)) return;
    (layer.*mark).Insert(position);
    marked.push_back(layer.blocks_[position].get());
  };
  visit(Mutable(top.ref.round), top.position);
  for (size_t next = 0; next < marked.size();) {
    const Vertex& block = *marked[next++];
    if (block.ref.round == lowest_) continue;
    Layer& below = Mutable(block.ref.round - 1);
    (block.parents - below.*mark).ForEach([&](size_t position) { visit(below, position); });
    for (const BlockRef& ref : block.late()) {
      if (const Vertex* late = Find(ref)) visit(Mutable(ref.round), late->position);
    }
  }
  return marked;
}

Payload Dag::Unload(Vertex& block) {
  if (block.payload.count > 0) --loaded_[block.ref.author];
  return std::exchange(block.payload, {});
}

std::vector<DeliveredBlock> Dag::Deliver(const Vertex& leader) {
  std::vector<DeliveredBlock> blocks;
  for (Vertex* block : Mark(leader, &Layer::delivered_)) {
    blocks.push_back({block->ref, Unload(*block)});
  }
  std::ranges::sort(blocks, {}, &DeliveredBlock::ref);
  return blocks;
}

void Dag::Cite(const Vertex& block) { Mark(block, &Layer::cited_); }

void Dag::RaiseFloor(Round floor) {
  if (floor == Round(0) || floor < lowest_) return;
  for (; !layers_.empty() && lowest_ <= floor; ++lowest_) {
    for (const auto& block : layers_.front().blocks_) Unload(*block);
    size_ -= static_cast<int64_t>(layers_.front().size());
    layers_.pop_front();
  }
  lowest_ = floor + 1;
  ++version_;
  delivered_absent_.erase(delivered_absent_.begin(),
                          delivered_absent_.lower_bound(StartOf(lowest_)));
}

void Dag::MarkDelivered(std::span<const BlockRef> refs) {
  for (const BlockRef& ref : refs) {
    if (const Vertex* block = Find(ref)) {
      Layer& layer = Mutable(ref.round);
      layer.delivered_.Insert(block->position);
      Unload(*layer.blocks_[block->position]);
    } else {
      delivered_absent_.insert(ref);
    }
  }
}

std::vector<BlockRef> Dag::Delivered() const {
  std::vector<BlockRef> refs(delivered_absent_.begin(), delivered_absent_.end());
  for (Round round = std::max(lowest_, Round(1)); round <= highest(); ++round) {
    const Layer& blocks = layer(round);
    blocks.delivered_.ForEach([&](size_t position) { refs.push_back(blocks[position].ref); });
  }
  std::ranges::sort(refs);
  return refs;
}

Cone::Cone(const Dag& dag, const Vertex& top, Round lowest) : top_(top.ref.round) {
  downward_.emplace_back().Insert(top.position);
  for (Round round = top_; round > std::max(lowest, dag.lowest()); round = round - 1) {
    const Layer& layer = dag.layer(round);
    BlockSet below;
    downward_.back().ForEach([&](size_t position) { below |= layer[position].parents; });
    downward_.push_back(std::move(below));
  }
}

const BlockSet& Cone::At(Round round) const {
  static const BlockSet kNone;
  const int64_t depth = top_ - round;
  return depth < 0 || depth >= std::ssize(downward_) ? kNone : downward_[depth];
}

}  // namespace bowhead
