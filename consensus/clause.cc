#include "consensus/clause.h"

namespace bowhead {

AuthorSet Barred(const Dag& dag, const Rule& rule, Round round, const BlockSet& parents,
                 BlockSet grandparents) {
  const Layer& lower = dag.layer(round - 2);
  if (!rule.evidence || !lower.has_twins()) return {};
  parents.ForEach([&](size_t position) { grandparents |= dag.layer(round - 1)[position].parents; });
  AuthorSet seen;
  AuthorSet twice;
  grandparents.ForEach([&](size_t position) {
    const ValidatorId author = lower[position].ref.author;
    (seen.Contains(author) ? twice : seen).Insert(author);
  });
  return twice;
}

bool KeepsClause(const Dag& dag, const Rule& rule, Round round, const BlockSet& parents) {
  const AuthorSet barred = Barred(dag, rule, round, parents);
  return barred.empty() || (barred & dag.layer(round - 1).AuthorsOf(parents)).empty();
}

}  // namespace bowhead
