#include "consensus/fill.h"

#include <algorithm>

#include "consensus/clause.h"

namespace bowhead {

std::vector<const Vertex*> Donors(const Dag& dag, const SkipHeader& skip) {
  const Round lowest = std::max(skip.anchor.round + 1, dag.lowest());
  std::vector<const Vertex*> donors{dag.Find(skip.target)};
  while (donors.back()->ref.round > lowest) {
    const Vertex& child = *donors.back();
    const Vertex* parent = dag.layer(child.ref.round - 1).Of(child.ref.author);
    while (!child.parents.Contains(parent->position)) parent = parent->twin;
    donors.push_back(parent);
  }
  std::ranges::reverse(donors);
  return donors;
}

BlockSet FilledParents(const Dag& dag, const Vertex& donor, const Vertex* previous) {
  BlockSet parents;
  if (previous == nullptr) return parents;
  const Layer& below = dag.layer(previous->ref.round);
  donor.parents.ForEach([&](size_t position) {
    if (below[position].ref.author != previous->ref.author) parents.Insert(position);
  });
  parents.Insert(previous->position);
  return parents;
}

// Only the anchor brings references that the donors lack, so only the first block can fail.
bool CanSkip(const Dag& dag, const Rule& rule, const SkipHeader& skip) {
  if (dag.Find(skip.target) == nullptr || !dag.Satisfies(skip.anchor)) return false;
  const Vertex& donor = *Donors(dag, skip).front();
  return KeepsClause(dag, rule, donor.ref.round, FilledParents(dag, donor, dag.Find(skip.anchor)));
}

}  // namespace bowhead
