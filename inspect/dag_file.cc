#include "inspect/dag_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <nlohmann/json.hpp>
#include <tuple>
#include <unordered_map>

#include "inspect/document.h"

namespace bowhead {
namespace {

using Json = nlohmann::ordered_json;

Round RoundFrom(const Field& field) { return Round(field.UpTo(limits::kOrdinalMax)); }

void ReadCommittee(const Field& root, Window& window) {
  const auto count = [&](const char* key) -> std::optional<int> {
    if (!root.Has(key)) return std::nullopt;
    return root[key].UpTo(limits::kValidatorsMax);
  };
  try {
    // Verdicts depend on the fault class, so it is not left to defaults.
    FaultRequest request{.rule = root["rule"].Text(),
                         .byzantine = root["byzantine"].UpTo(limits::kValidatorsMax),
                         .crash = root["crash"].UpTo(limits::kValidatorsMax)};
    window.rule = &FindRule(request.rule);
    if (window.rule->parameter != nullptr) {
      request.*window.rule->parameter = count(std::string(window.rule->parameter_name).c_str());
    }
    window.faults = ResolveFaults(root["validators"].UpTo(limits::kValidatorsMax), request);
  } catch (const UsageError& error) {
    root.Fail(error.what());
  }
}

class BlockReader {
 public:
  BlockReader(const Field& list, Window& window)
      : list_(list), window_(window), quorum_(window.rule->make(window.faults).quorum) {}

  void Read() {
    for (size_t index = 0; index < list_.size(); ++index) ReadEntry(index);
    std::ranges::sort(entries_, {}, [](const Entry& x) { return std::tie(x.ref.round, x.id); });
    if (!entries_.empty()) window_.lowest = entries_.front().ref.round;
    for (Entry& entry : entries_) Place(entry);
    for (const Entry& entry : entries_) Link(entry);
    for (auto& blocks : window_.rounds) MarkTwins(blocks);
  }

 private:
  struct Entry {
    std::string_view id;
    size_t index = 0;
    BlockRef ref;
    size_t position = 0;
  };

  void ReadEntry(size_t index) {
    const Field block = list_.At(index);
    entries_.push_back({.id = block["id"].Text(),
                        .index = index,
                        .ref = {RoundFrom(block["round"]),
                                ValidatorId(block["author"].UpTo(window_.faults.n - 1))}});
  }

  void Place(Entry& entry) {
    const Field block = list_.At(entry.index);
    if (const auto [other, fresh] = by_id_.emplace(entry.id, &entry); !fresh) {
      block.Fail(
          fmt::format("its id {:?} is also that of blocks[{}]", entry.id, other->second->index));
    }
    if (entry.ref.round > window_.highest() + 1) {
      block.Fail(fmt::format("it is in round {}, but round {} has no block to be its parent",
                             entry.ref.round.value, entry.ref.round.value - 1));
    }
    if (entry.ref.round > window_.highest()) window_.rounds.emplace_back();
    std::vector<WindowBlock>& round = window_.rounds.back();
    if (round.size() == kDagFileBlocksPerRoundMax) {
      block.Fail(fmt::format("round {} has more than the limit of {} blocks", entry.ref.round.value,
                             kDagFileBlocksPerRoundMax));
    }
    // A round is placed in the order of its ids, so these digests break ties as the ids do.
    entry.position = round.size();
    boost::endian::store_big_u64(entry.ref.digest.data(), entry.position);
    round.push_back({.ref = entry.ref,
                     .filled = block.Has("filled") && block["filled"].Flag(),
                     .name = std::string(entry.id)});
  }

  void Link(const Entry& entry) {
    const Field block = list_.At(entry.index);
    const Round round = entry.ref.round;
    const bool lowest = round == window_.lowest;
    if (lowest && !block.Has("refs")) return;

    const Field refs = block["refs"];
    AuthorSet authors;
    for (size_t i = 0; i < refs.size(); ++i) {
      const Field ref = refs.At(i);
      const auto found = by_id_.find(ref.Text());
      if (found == by_id_.end()) {
        // A window that was cut from a taller file still names the round below it.
        if (lowest && round > Round(0)) continue;
        ref.Fail(fmt::format("no block has the id {:?}", ref.Text()));
      }
      const Entry& parent = *found->second;
      if (parent.ref.round + 1 != round) {
        ref.Fail(fmt::format("{:?} is in round {}, which is not the one below round {}", parent.id,
                             parent.ref.round.value, round.value));
      }
      if (authors.Contains(parent.ref.author)) {
        ref.Fail(fmt::format("it is a second parent by validator {}", parent.ref.author.value));
      }
      authors.Insert(parent.ref.author);
      window_.rounds[round - window_.lowest][entry.position].parents.Insert(parent.position);
    }
    if (!lowest && authors.Weight() < quorum_) {
      refs.Fail(fmt::format("the block has {} parents, and needs {}", authors.Weight(), quorum_));
    }
  }

  void MarkTwins(std::vector<WindowBlock>& blocks) const {
    PerValidator<int> count(window_.faults.n);
    for (const WindowBlock& block : blocks) ++count[block.ref.author];
    for (WindowBlock& block : blocks) block.twin = count[block.ref.author] > 1;
  }

  const Field& list_;
  Window& window_;
  int quorum_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string_view, const Entry*> by_id_;
};

void ReadSlots(const Field& list, Window& window) {
  AuthorSet leaders;
  for (size_t index = 0; index < list.size(); ++index) {
    const Field field = list.At(index);
    const Slot slot{RoundFrom(field["round"]),
                    ValidatorId(field["leader"].UpTo(window.faults.n - 1))};
    const Round previous = window.slots.empty() ? window.lowest : window.slots.back().round;
    if (slot.round < previous) {
      field.Fail(fmt::format("its round {} is below round {} of the {}", slot.round.value,
                             previous.value, index == 0 ? "lowest block" : "slot before it"));
    }
    if (slot.round > previous) leaders = {};
    if (leaders.Contains(slot.leader)) {
      field.Fail(fmt::format("validator {} already has a slot in round {}", slot.leader.value,
                             slot.round.value));
    }
    leaders.Insert(slot.leader);
    window.slots.push_back(slot);
  }
}

std::vector<std::string> BlockLines(const Window& window) {
  std::vector<std::string> lines;
  std::vector<std::string> below;
  for (const auto& blocks : window.rounds) {
    std::vector<std::string> ids;
    for (const WindowBlock& block : blocks) {
      Json line{{"id", ids.emplace_back(block.Id())},
                {"round", block.ref.round.value},
                {"author", block.ref.author.value}};
      Json& refs = line["refs"] = Json::array();
      block.parents.ForEach([&](size_t position) { refs.push_back(below[position]); });
      if (block.filled) line["filled"] = true;
      if (!block.name) line["digest"] = ToHex(ViewOf(block.ref.digest));
      lines.push_back(line.dump());
    }
    below = std::move(ids);
  }
  return lines;
}

}  // namespace

// Each slot and block has a line to itself, for grep and diff.
std::string ToJson(const Window& window) {
  Json head{{"rule", window.rule->name},
            {"validators", window.faults.n},
            {"byzantine", window.faults.f},
            {"crash", window.faults.c}};
  if (window.rule->parameter != nullptr) {
    head[std::string(window.rule->parameter_name)] = window.faults.parameter;
  }
  if (window.committed_round) head["committed_round"] = window.committed_round->value;
  std::string opening = head.dump();
  opening.back() = ',';

  std::vector<std::string> slots;
  slots.reserve(window.slots.size());
  for (const Slot& slot : window.slots) {
    slots.push_back(Json{{"round", slot.round.value}, {"leader", slot.leader.value}}.dump());
  }
  return fmt::format("{}\n\"slots\":[\n{}\n],\n\"blocks\":[\n{}\n]}}\n", opening,
                     fmt::join(slots, ",\n"), fmt::join(BlockLines(window), ",\n"));
}

Window ParseWindow(std::string_view json) {
  const Document document = ParseDocument(json);
  const Field root(document);
  Window window;
  ReadCommittee(root, window);
  BlockReader(root["blocks"], window).Read();
  ReadSlots(root["slots"], window);
  if (root.Has("committed_round")) window.committed_round = RoundFrom(root["committed_round"]);
  return window;
}

std::string ToJson(const Window& window, std::span<const std::optional<Verdict>> verdicts) {
  Json list = Json::array();
  for (size_t index = 0; index < verdicts.size(); ++index) {
    const std::optional<Verdict>& verdict = verdicts[index];
    Json entry{{"slot", index},
               {"round", window.slots[index].round.value},
               {"leader", window.slots[index].leader.value},
               {"verdict", OutcomeOf(verdict)}};
    if (verdict && verdict->block) entry["block"] = window.Find(*verdict->block).Id();
    if (verdict) entry["route"] = NameOf(verdict->route);
    list.push_back(std::move(entry));
  }
  return Json{{"verdicts", std::move(list)}}.dump();
}

}  // namespace bowhead
