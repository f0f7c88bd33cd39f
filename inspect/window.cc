#include "inspect/window.h"

#include <algorithm>

namespace bowhead {

std::string WindowBlock::Id() const {
  if (name) return *name;
  std::string id = fmt::format("r{}v{}", ref.round.value, ref.author.value);
  if (twin) id += "-" + ToHex(ViewOf(ref.digest));
  return id;
}

const WindowBlock& Window::Find(const BlockRef& ref) const {
  return *std::ranges::find(rounds[ref.round - lowest], ref, &WindowBlock::ref);
}

Window TakeWindow(const Chain& chain, const Dag& dag, const Sequencer& sequencer, uint64_t rounds,
                  uint64_t to_round) {
  const auto or_default = [](uint64_t asked, int64_t fallback, int64_t most) {
    return asked == 0 ? fallback : static_cast<int64_t>(std::min<uint64_t>(asked, most));
  };
  const Round top(or_default(to_round, dag.highest().value, dag.highest().value));
  const int64_t count =
      or_default(rounds, kWindowRoundsDefault, kWindowReferencesMax / chain.size() / chain.size());
  const Round committed = sequencer.state().leader.round;
  const Schedule& schedule = sequencer.ScheduleAt(committed);

  Window window{.rule = &FindRule(chain.parameters().faults.rule),
                .faults = chain.faults(),
                .lowest = std::max(dag.lowest(), top - count + 1),
                .committed_round = committed};
  for (Round round = window.lowest; round <= top; ++round) {
    const Layer& layer = dag.layer(round);
    std::vector<WindowBlock>& blocks = window.rounds.emplace_back();
    blocks.reserve(layer.size());
    for (size_t position = 0; position < layer.size(); ++position) {
      const Vertex& block = layer[position];
      blocks.push_back({.ref = block.ref,
                        .parents = round == window.lowest ? BlockSet() : block.parents,
                        .filled = block.filled(),
                        .twin = layer.Of(block.ref.author)->twin != nullptr});
    }
    if (round <= sequencer.unchanged_since()) continue;
    for (int position = 0; position < schedule.leaders; ++position) {
      window.slots.push_back(schedule.SlotAt(chain, round, position));
    }
  }
  return window;
}

void InsertBlocks(const Window& window, Dag& dag) {
  for (const auto& blocks : window.rounds) {
    for (const WindowBlock& block : blocks)
      dag.Insert({.ref = block.ref, .parents = block.parents});
  }
}

std::vector<std::optional<Verdict>> Decide(const Window& window) {
  Dag dag(window.faults.n, window.lowest);
  InsertBlocks(window, dag);
  const Rule rule = window.rule->make(window.faults);
  Committer committer(dag, rule);
  for (const Slot& slot : window.slots) committer.Append(slot);

  std::vector<std::optional<Verdict>> verdicts;
  verdicts.reserve(committer.size());
  for (size_t index = 0; index < committer.size(); ++index) {
    verdicts.push_back(committer.Decide(index));
  }
  return verdicts;
}

std::string_view OutcomeOf(const std::optional<Verdict>& verdict) {
  if (!verdict) return "undecided";
  return verdict->block ? "commit" : "skip";
}

}  // namespace bowhead
