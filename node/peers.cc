#include "node/peers.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace bowhead {
namespace {

// The highest value that `count` validators have reached.
template <typename Claimed, typename Value = std::invoke_result_t<Claimed, ValidatorId>>
Value ReachedBy(int count, const Chain& chain, Claimed claimed) {
  std::array<Value, limits::kValidatorsMax> values;
  for (const ValidatorId id : chain.everyone()) values[id.value] = claimed(id);
  std::nth_element(values.begin(), values.begin() + count - 1, values.begin() + chain.size(),
                   std::greater());
  return values[count - 1];
}

}  // namespace

void Peers::OnLink(ValidatorId peer, bool up) {
  if (up) {
    linked_.Insert(peer);
  } else {
    linked_.Erase(peer);
  }
}

void Peers::OnReport(ValidatorId peer, const Report& report) {
  claims_[peer] = {report.commit_index, report.frontier, report.horizon};
}

void Peers::OnPush(ValidatorId peer, const Signed& message) {
  claims_[peer].frontier = std::max(claims_[peer].frontier, message.top.round - 1);
}

Round Peers::CommitteeRound() const {
  return ReachedBy(chain_.witnesses(), chain_,
                   [&](ValidatorId id) { return claims_[id].frontier; });
}

CommitIndex Peers::SharedCommit(ValidatorId self, CommitIndex own) const {
  return ReachedBy(chain_.rule().quorum, chain_,
                   [&](ValidatorId id) { return id == self ? own : claims_[id].commit_index; });
}

uint64_t Peers::Ask(ValidatorId peer, Fetch fetch, Effects& effects) {
  fetch.id = ++fetches_;
  effects.sends.push_back({{peer}, std::move(fetch)});
  return fetches_;
}

std::string NameValidators(const AuthorSet& validators) {
  std::string text = validators.Weight() == 1 ? "validator" : "validators";
  for (const char* separator = " "; const ValidatorId id : validators) {
    text += std::exchange(separator, ", ") + std::to_string(id.value);
  }
  return text;
}

}  // namespace bowhead
