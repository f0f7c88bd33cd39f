#include "node/peers.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace bowhead {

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
  std::array<Round, limits::kValidatorsMax> rounds;
  auto* const end = std::ranges::transform(claims_, rounds.begin(), &Claim::frontier).out;
  auto* const witnessed = rounds.begin() + chain_.faults().f;
  std::nth_element(rounds.begin(), witnessed, end, std::greater());
  return *witnessed;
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
