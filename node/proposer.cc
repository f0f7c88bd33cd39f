#include "node/proposer.h"

#include <algorithm>
#include <utility>

#include "consensus/fill.h"

namespace bowhead {
namespace {

// Missed rounds are built under one sync up to this many, and skipped from this many.
constexpr int kMissedRoundsMax = 64;

}  // namespace

Proposer::Proposer(const Chain& chain, ValidatorId self, Dag& dag, const Sequencer& sequencer,
                   Mempool& mempool)
    : chain_(chain),
      self_(self),
      dag_(dag),
      sequencer_(sequencer),
      mempool_(mempool),
      pacemaker_(chain, dag, sequencer) {}

void Proposer::Start(const BlockRef& tip, Instant now) {
  tip_ = tip;
  Promise(tip.round, now);
}

void Proposer::Promise(Round round, Instant now) {
  promised_ = round;
  pacemaker_.Enter(round, now);
}

bool Proposer::ShouldSkip() const {
  const BlockRef& leader = sequencer_.state().leader;
  const int lag_min = std::min(kMissedRoundsMax, chain_.parameters().depth);
  return leader.round - tip_.round >= lag_min && leader.author != self_ &&
         CanSkip(dag_, chain_.rule(), {.anchor = tip_, .target = leader});
}

void Proposer::Poll(const Situation& situation, Effects& effects) {
  starved_ = false;
  if (promised_ > tip_.round) return;
  if (ShouldSkip()) {
    effects.proposal = {tip_, sequencer_.state().leader};
    Promise(sequencer_.state().leader.round, situation.now);
    return;
  }

  const Builder builder{chain_, dag_, self_, situation.exposed};
  const Vertex* own = dag_.Find(tip_);
  const auto parents =
      own != nullptr ? ChooseParents(builder, tip_.round, own->parents) : std::nullopt;
  starved_ = !parents;
  if (!parents) return;

  const bool has_work =
      situation.starting || mempool_.has_queued() || !(dag_.Loaded() - situation.exposed).empty();
  const Instant build_at =
      pacemaker_.BuildAt(*parents, situation.linked - situation.exposed, has_work, situation.now);
  if (build_at > situation.now) {
    effects.WakeBy(build_at);
    return;
  }
  shunned_ = parents->last_resort ? AuthorSet() : situation.exposed;
  dag_.Cite(*own);
  std::vector<Draft> drafts = DraftBlocks(builder, *parents, situation.wall);
  Promise(tip_.round + std::ssize(drafts), situation.now);
  drafts.back().requests = mempool_.Take(promised_);
  effects.proposal = {tip_, std::move(drafts)};
}

// One block, and one more for each further round that the committee has left behind.
std::vector<Draft> Proposer::DraftBlocks(const Builder& builder, Parents parents, WallTime wall) {
  std::vector<Draft> drafts;
  for (Round round = tip_.round;; ++round) {
    Draft& draft = drafts.emplace_back(Draft{.timestamp = wall});
    const Layer& layer = dag_.layer(round);
    parents.blocks.ForEach([&](size_t position) {
      draft.parents.push_back(layer[position].ref);
      dag_.Cite(layer[position]);
    });
    std::ranges::sort(draft.parents);
    for (const Vertex* late : ChooseLate(builder, round, parents)) {
      draft.late.push_back(late->ref);
      dag_.Cite(*late);
    }

    if (drafts.size() == kMissedRoundsMax || !pacemaker_.IsBehind(round + 1)) return drafts;
    std::optional<Parents> next = ChooseParents(builder, round + 1, parents.blocks);
    if (!next) return drafts;
    parents = *std::move(next);
  }
}

void Proposer::OnDurable(const std::vector<Parcel>& own, Effects& effects) {
  for (const Parcel& parcel : own) {
    const Signed& message = *parcel.message;
    tip_ = message.top;
    mempool_.OnSigned(tip_);
    effects.sends.push_back({chain_.everyone() - AuthorSet{self_} - shunned_, parcel});
    if (message.skip() == nullptr) continue;
    ++skips_sent_;
    effects.Inform(fmt::format("skipped {} rounds, {} to {}, with one message of {} bytes",
                               tip_.round - message.skip()->anchor.round,
                               message.first_round().value, tip_.round.value,
                               message.encoded.size() + message.signature.size()));
  }
}

}  // namespace bowhead
