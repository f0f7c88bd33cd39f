// Some rounds of a DAG as plain data. It shares nothing with the node, so any thread may use it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "consensus/sequencer.h"

namespace bowhead {

inline constexpr int64_t kWindowRoundsDefault = 32;
// A window has no more rounds than hold this many references when they are full.
inline constexpr int64_t kWindowReferencesMax = int64_t{2} << 20;

struct WindowBlock {
  BlockRef ref;
  // Positions in the round below. Empty in the lowest round.
  BlockSet parents;
  // Derived from a skip message.
  bool filled = false;
  // Its author has another block in this round.
  bool twin = false;
  // What a file called it.
  std::optional<std::string> name;

  // The ids of twins sort as their digests do.
  std::string Id() const;
};

struct Window {
  const RuleCard* rule = nullptr;
  FaultClass faults;
  Round lowest;
  // The blocks of each round from `lowest` up.
  std::vector<std::vector<WindowBlock>> rounds;
  // In schedule order.
  std::vector<Slot> slots;
  // Of the node's last committed leader. A change of schedule may yet replace the slots above it.
  std::optional<Round> committed_round;

  Round highest() const { return lowest + std::ssize(rounds) - 1; }
  // `ref` must be in the window.
  const WindowBlock& Find(const BlockRef& ref) const;
};

// Copies the `rounds` rounds that end at `to_round`, as far as the DAG holds them; 0 stands for the
// default and for the highest. Any numbers are safe, and it is cheap enough for the core's thread.
// Only rounds under the current schedule get slots, so that Decide gives the node's own verdicts.
Window TakeWindow(const Chain& chain, const Dag& dag, const Sequencer& sequencer,
                  uint64_t rounds = 0, uint64_t to_round = 0);

// Adds the window's blocks to an empty DAG that starts at `window.lowest`.
void InsertBlocks(const Window& window, Dag& dag);

// For each slot, the verdict of the committer that nodes run; none if the slot is undecided.
std::vector<std::optional<Verdict>> Decide(const Window& window);
// "commit", "skip" or "undecided".
std::string_view OutcomeOf(const std::optional<Verdict>& verdict);

}  // namespace bowhead
