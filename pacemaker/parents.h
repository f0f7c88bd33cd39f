// Which blocks a correct validator cites.
#pragma once

#include <optional>
#include <vector>

#include "consensus/dag.h"

namespace bowhead {

struct Builder {
  const Chain& chain;
  const Dag& dag;
  ValidatorId self;
  // Exposed authors. Their blocks, like those that were over budget, are a last resort.
  AuthorSet exposed;
};

struct Parents {
  // Without the builder's own block, which may still be a draft.
  BlockSet blocks;
  // With the builder.
  AuthorSet authors;
  bool last_resort = false;
};

// Every citable block of `round`, if they make a quorum; else as many others as it takes, if there
// are enough. `own_parents` are the parents of the builder's own block in that round.
std::optional<Parents> ChooseParents(const Builder& builder, Round round,
                                     const BlockSet& own_parents);

// For each author without a parent, its newest block, unless the builder's history has it.
std::vector<const Vertex*> ChooseLate(const Builder& builder, Round round, const Parents& parents);

}  // namespace bowhead
