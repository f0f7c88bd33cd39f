#include "pacemaker/parents.h"

#include "consensus/clause.h"

namespace bowhead {
namespace {

bool IsCitable(const Builder& builder, const Vertex& block) {
  return !block.over_budget && !builder.exposed.Contains(block.ref.author);
}

// One block of each of `authors`, less those that the validity clause bars.
Parents Gather(const Builder& builder, Round round, const BlockSet& own_parents,
               const AuthorSet& authors) {
  const Layer& layer = builder.dag.layer(round);
  Parents parents{.authors = authors | AuthorSet{builder.self}};
  for (const ValidatorId author : authors) parents.blocks.Insert(layer.Of(author)->position);
  const AuthorSet barred =
      Barred(builder.dag, builder.chain.rule(), round + 1, parents.blocks, own_parents);
  if (barred.Contains(builder.self)) return {};
  return (barred & authors).empty() ? parents
                                    : Gather(builder, round, own_parents, authors - barred);
}

}  // namespace

std::optional<Parents> ChooseParents(const Builder& builder, Round round,
                                     const BlockSet& own_parents) {
  const int quorum = builder.chain.rule().quorum;
  const Layer& layer = builder.dag.layer(round);
  const AuthorSet others = layer.authors() - AuthorSet{builder.self};
  if ((others | AuthorSet{builder.self}).Weight() < quorum) return std::nullopt;

  AuthorSet chosen;
  for (const ValidatorId author : others) {
    if (IsCitable(builder, *layer.Of(author))) chosen.Insert(author);
  }
  Parents parents = Gather(builder, round, own_parents, chosen);
  // A block that was over budget may well be correct, and an exposed author is not.
  for (const AuthorSet& reserve : {others - chosen - builder.exposed, others & builder.exposed}) {
    for (const ValidatorId author : reserve) {
      if (parents.authors.Weight() >= quorum) return parents;
      chosen.Insert(author);
      parents = Gather(builder, round, own_parents, chosen);
      parents.last_resort = true;
    }
  }
  return parents.authors.Weight() >= quorum ? std::optional(parents) : std::nullopt;
}

std::vector<const Vertex*> ChooseLate(const Builder& builder, Round round, const Parents& parents) {
  std::vector<const Vertex*> late;
  for (const ValidatorId author : builder.chain.everyone() - parents.authors) {
    const Round newest = builder.dag.NewestRound(author);
    const Layer& layer = builder.dag.layer(newest);
    const Vertex* block = layer.Of(author);
    if (newest >= round || block == nullptr || !IsCitable(builder, *block)) continue;
    if (!layer.IsCited(*block) && !layer.IsDelivered(*block)) late.push_back(block);
  }
  return late;
}

}  // namespace bowhead
