#include "consensus/dossiers.h"

#include <algorithm>
#include <utility>

namespace bowhead {

Round RoundOf(const Evidence& evidence) {
  return std::min(evidence.first->top.round, evidence.second->top.round);
}

Dossiers::Dossiers(const Chain& chain, const Dag& dag)
    : dag_(dag), depth_(chain.parameters().depth), newest_(chain.size()), evidence_(chain.size()) {}

void Dossiers::Observe(const SignedPtr& message) {
  SignedPtr& newest = newest_[message->author()];
  if (newest && Conflict(*newest, *message)) Expose({newest, message});
  if (newest && newest->top.round >= message->top.round) return;
  newest = message;
  unsaved_.Insert(message->author());
}

void Dossiers::Expose(const Evidence& evidence) {
  const ValidatorId author = evidence.first->author();
  if (equivocators_.Contains(author)) {
    // New evidence is stored and sent to every peer, so it is taken only to renew an exposure.
    const auto crosses = [&](Round line) {
      return RoundOf(evidence_[author]) < line && line <= RoundOf(evidence);
    };
    if (!crosses(dag_.lowest()) && !crosses(dag_.lowest() + depth_ / 2)) return;
  }
  evidence_[author] = evidence;
  equivocators_.Insert(author);
  fresh_.Insert(author);
}

std::vector<Evidence> Dossiers::evidence() const {
  std::vector<Evidence> all;
  for (const ValidatorId author : equivocators_) all.push_back(evidence_[author]);
  return all;
}

AuthorSet Dossiers::Exposed() const {
  AuthorSet exposed;
  for (const ValidatorId author : equivocators_) {
    if (RoundOf(evidence_[author]) >= dag_.lowest()) exposed.Insert(author);
  }
  return exposed;
}

std::vector<SignedPtr> Dossiers::TakeSunk() {
  std::vector<SignedPtr> sunk;
  for (const ValidatorId author : unsaved_) {
    if (newest_[author]->top.round >= dag_.lowest()) continue;
    sunk.push_back(newest_[author]);
    unsaved_.Erase(author);
  }
  return sunk;
}

std::vector<Evidence> Dossiers::TakeFresh() {
  std::vector<Evidence> fresh;
  for (const ValidatorId author : std::exchange(fresh_, {})) fresh.push_back(evidence_[author]);
  return fresh;
}

}  // namespace bowhead
