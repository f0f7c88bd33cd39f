#include "node/repair.h"

#include <algorithm>
#include <utility>

namespace bowhead {
namespace {

constexpr int kGracesPerTimeout = 5;
constexpr int kTimeoutsPerRequest = 4;
constexpr int kRetryDoublingsMax = 3;

// The peers in `first`, then the others, round and round.
ValidatorId Pick(const AuthorSet& peers, const AuthorSet& first, int attempt) {
  std::vector<ValidatorId> order;
  for (const AuthorSet& group : {peers & first, peers - first}) {
    for (const ValidatorId peer : group) order.push_back(peer);
  }
  return order[attempt % order.size()];
}

// About twenty times what it took to check the blocks that were not admitted.
Duration RestAfter(const Fetched& reply, int64_t admitted) {
  constexpr Duration kPerBlock = std::chrono::milliseconds(1);
  constexpr size_t kBytesPerMicrosecond = 16;
  const int64_t blocks = std::ssize(reply.parcels);
  if (admitted >= blocks) return {};
  size_t bytes = 0;
  for (const Parcel& parcel : reply.parcels) bytes += parcel.payload.bytes.size();
  return (kPerBlock + Duration(bytes / kBytesPerMicrosecond) / blocks) * (blocks - admitted);
}

// Asking for such a block, or going on with its history, would fetch the same rounds twice.
bool LeftToCatchUp(const Dag& dag, const BlockRef& ref) { return ref.round > dag.highest() + 1; }

}  // namespace

Repair::Repair(const Chain& chain, const Dag& dag, const Sequencer& sequencer, Admission& admission,
               Peers& peers)
    : chain_(chain),
      dag_(dag),
      sequencer_(sequencer),
      admission_(admission),
      peers_(peers),
      timeout_(chain.parameters().timeout),
      tips_(chain.size()),
      lines_(chain.size()) {}

void Repair::OnWanted(const BlockRef& ref, bool lost, Instant now) {
  if (!on_agenda_.insert(ref).second) return;
  agenda_.emplace(lost ? now : now + timeout_ / kGracesPerTimeout, Errand{ref});
}

void Repair::OnTip(const BlockRef& tip, Instant now) {
  if (tip.round == Round(0) || dag_.Satisfies(tip)) return;
  tips_[tip.author] = tip;
  OnWanted(tip, /*lost=*/true, now);
}

void Repair::OnFetched(ValidatorId peer, const Fetched& reply, int64_t admitted, Instant now) {
  Line& line = lines_[peer];
  if (line.id == 0 || reply.id != line.id) return;
  line.id = 0;
  if (line.sweeping) {
    line.sweep_from = reply.next;
    if (reply.next) line.sweep_at = now + RestAfter(reply, admitted);
    return;
  }
  line.rests_until = now + RestAfter(reply, admitted);
  if (reply.next && admitted > 0 && line.next.empty()) line.next = std::move(line.asked);
}

void Repair::OnLink(ValidatorId peer) { lines_[peer] = {.rests_until = lines_[peer].rests_until}; }

AuthorSet Repair::SponsorsOf(const BlockRef& ref) const {
  if (dag_.Satisfies(ref)) return {};
  AuthorSet sponsors = admission_.waiting().SponsorsOf(ref);
  if (tips_[ref.author] == ref) sponsors.Insert(ref.author);
  return sponsors;
}

void Repair::Poll(bool catching_up, Instant now, Effects& effects) {
  while (!agenda_.empty()) {
    auto& [due, errand] = *agenda_.begin();
    const AuthorSet sponsors = SponsorsOf(errand.ref);
    if (sponsors.empty()) {
      on_agenda_.erase(errand.ref);
    } else if (due <= now) {
      const Duration pause = Run(errand, sponsors, catching_up);
      agenda_.emplace(now + pause, errand);
    } else {
      effects.WakeBy(due);
      break;
    }
    agenda_.erase(agenda_.begin());
  }

  if (std::exchange(commit_index_, sequencer_.state().index) != sequencer_.state().index) {
    for (Line& line : lines_) {
      line.sweep_at = kNever;
      line.sweep_from.reset();
    }
  }
  for (const ValidatorId peer : peers_.linked()) {
    Line& line = lines_[peer];
    if (line.id != 0 && now < line.expires_at) {
      effects.WakeBy(line.expires_at);
      continue;
    }
    line.id = 0;
    // A sweep goes first, as the blocks that are asked for by name may not exist.
    std::optional<Fetch> fetch = Sweep(peer, now, effects);
    line.sweeping = fetch.has_value();
    std::erase_if(line.next, [&](const auto& entry) {
      return dag_.Satisfies(entry.first) || (catching_up && LeftToCatchUp(dag_, entry.first));
    });
    if (!fetch && !line.next.empty()) {
      if (now < line.rests_until) {
        effects.WakeBy(line.rests_until);
        continue;
      }
      line.asked = std::exchange(line.next, {});
      fetch = RequestFor(line.asked);
    }
    if (!fetch) continue;
    line.id = peers_.Ask(peer, *std::move(fetch), effects);
    line.expires_at = now + kTimeoutsPerRequest * timeout_;
    effects.WakeBy(line.expires_at);
  }
}

Duration Repair::Run(Errand& errand, const AuthorSet& sponsors, bool catching_up) {
  const Duration grace = timeout_ / kGracesPerTimeout;
  if (admission_.waiting().Holds(errand.ref) || peers_.linked().empty()) return timeout_;
  if (catching_up && LeftToCatchUp(dag_, errand.ref)) return grace;
  const int allowance = admission_.Allowance(errand.ref, sponsors);
  if (allowance == 0) return grace;

  const ValidatorId peer = Pick(peers_.linked(), sponsors, errand.attempts);
  // References that one validator invents must leave room for what the peer itself has cited.
  const size_t room = limits::kFetchReferencesMax / (sponsors.Contains(peer) ? 1 : 2);
  // Nor may they make other peers send the chains below them.
  const int blocks = sponsors.Contains(peer) ? allowance : 1;
  if (lines_[peer].next.size() < room) lines_[peer].next.emplace(errand.ref, blocks);
  const int laps = ++errand.attempts / peers_.linked().Weight();
  return timeout_ * (1 << std::clamp(laps - 1, 0, kRetryDoublingsMax));
}

// A block that stands on a missing chain of its author's comes with that chain, lowest first, so
// that the chain takes one round trip and not one for each block.
Fetch Repair::RequestFor(const std::map<BlockRef, int>& wanted) const {
  Fetch fetch;
  FetchRange range{.from = StartOf(dag_.highest() + 1)};
  for (const ValidatorId author : chain_.everyone()) {
    range.known.push_back(std::max(dag_.NewestRound(author), Round(0)));
  }
  for (const auto& [ref, allowance] : wanted) {
    const bool gap = ref.round > dag_.NewestRound(ref.author) + 1;
    if (!gap) fetch.references.push_back(ref);
    if (!gap && allowance == 1) continue;
    Round& known = range.known[ref.author.value];
    known = std::max({std::min(known, ref.round - allowance), dag_.lowest() - 1, Round(0)});
    range.from = std::min(range.from, StartOf(known + 1));
    range.to = std::max(range.to, ref.round);
  }
  if (range.to >= range.from.round) {
    range.to = std::min(range.to, range.from.round + (limits::kFetchRoundsMax - 1));
    fetch.range = std::move(range);
  }
  return fetch;
}

// A peer may have committed on blocks that nobody cites, and then have built on blocks that only
// its higher floor makes complete. So when it stays ahead, all that it has admitted is fetched.
std::optional<Fetch> Repair::Sweep(ValidatorId peer, Instant now, Effects& effects) {
  Line& line = lines_[peer];
  const Round leader = sequencer_.state().leader.round;
  if (peers_[peer].commit_index <= commit_index_ || peers_[peer].horizon > dag_.highest()) {
    line.sweep_at = kNever;
    return std::nullopt;
  }
  if (line.sweep_at == kNever) line.sweep_at = now + timeout_;
  if (now < line.sweep_at) {
    effects.WakeBy(line.sweep_at);
    return std::nullopt;
  }
  line.sweep_at = now + kTimeoutsPerRequest * timeout_;
  BlockRef from = std::exchange(line.sweep_from, std::nullopt).value_or(StartOf(leader));
  if (from.round > dag_.highest() + limits::kRoundsAheadMax) from = StartOf(leader);
  return Fetch{.range = FetchRange{from, from.round + (limits::kFetchRoundsMax - 1)}};
}

}  // namespace bowhead
