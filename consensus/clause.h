// The extra validity clause of FinWhale and Optimal-Hydrozoan: if a block's parents reference two
// blocks of one validator, that validator's block is not a parent.
#pragma once

#include "consensus/dag.h"

namespace bowhead {

// The validators that the clause bars from the parents of a block of `round`; none under other
// rules. `grandparents` are the references of a further parent that the DAG does not hold yet.
AuthorSet Barred(const Dag& dag, const Rule& rule, Round round, const BlockSet& parents,
                 BlockSet grandparents = {});

bool KeepsClause(const Dag& dag, const Rule& rule, Round round, const BlockSet& parents);

}  // namespace bowhead
