#include "sim/adversary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>
#include <utility>

#include "consensus/sequencer.h"
#include "pacemaker/parents.h"
#include "sim/adversaries/cards.h"
#include "sim/transaction.h"

namespace bowhead::sim {
namespace {

constexpr std::array<AdversaryCard, 13> kCards{{
    {"equivocate", MakeEquivocate},
    {"split-then-silent", MakeSplitThenSilent},
    {"withhold", MakeWithhold},
    {"rush", MakeRush},
    {"silent", MakeSilent},
    {"hoard", MakeHoard},
    {"floor-trap", MakeFloorTrap},
    {"bad-skip", MakeBadSkip},
    {"split-skip", MakeSplitSkip},
    {"twin-flood", MakeTwinFlood},
    {"doubling", MakeDoubling},
    {"far-future", MakeFarFuture},
    {"liar", MakeLiar},
}};

}  // namespace

Adversary::Adversary(World& world, Network& network)
    : world_(world),
      network_(network),
      random_(world.random),
      tips_(world.chain.size()),
      strike_at_(random_.Between(world.scenario.duration / 4, world.scenario.duration / 2)),
      unshared_(world.chain.size()) {
  for (const ValidatorId member : members()) tips_[member] = world.chain.Genesis(member);
}

// A restored replica waits for every peer's report, so keeping one back keeps it from signing.
bool Adversary::Lets(ValidatorId member, ValidatorId from, const Message& message) const {
  if (silent_.Contains(member)) return false;
  const AuthorSet colluders = members() - AuthorSet{member};
  const ValidatorId unheard = *(colluders.empty() ? victims() : colluders).begin();
  return from != unheard || !std::holds_alternative<Report>(message);
}

bool Adversary::Act(ValidatorId member, Replica& replica) {
  if (silent_.Contains(member)) return false;
  const Turn turn{member, replica.dag(), replica.sequencer()};
  const BlockRef& tip = tips_[member];
  const BlockRef& leader = turn.sequencer.state().leader;
  if (std::optional<BlockHeader> header = Draft(turn, tip)) {
    Build(turn, *std::move(header));
  } else if (tip.round < turn.dag.lowest() && leader.author != member) {
    Publish(Sign(SkipHeader{tip, leader}), victims());
  }
  if (unshared_[member].empty()) return false;
  // A replica drops what an exposed author sends of its own accord.
  replica.OnMessage(*victims().begin(), Fetched{.parcels = std::exchange(unshared_[member], {})});
  return true;
}

void Adversary::Relay(ValidatorId member, const AuthorSet& to, Message message) {
  if (silent_.Contains(member) || std::holds_alternative<Evidence>(message)) return;
  if (auto* report = std::get_if<Report>(&message)) report->tip = tips_[member];
  if (Tamper(member, message)) network_.Send(member, to, std::move(message));
}

void Adversary::Build(const Turn& /*turn*/, BlockHeader header) {
  Publish(Sign(std::move(header)), victims());
}

bool Adversary::Tamper(ValidatorId /*member*/, Message& /*message*/) { return true; }

std::optional<BlockHeader> Adversary::Draft(const Turn& turn, const BlockRef& own,
                                            const AuthorSet& avoided) const {
  const Vertex* block = turn.dag.Find(own);
  if (block == nullptr) return std::nullopt;
  const std::optional<Parents> parents =
      ChooseParents({world_.chain, turn.dag, own.author, avoided}, own.round, block->parents);
  if (!parents) return std::nullopt;
  BlockHeader header{
      .round = own.round + 1, .author = own.author, .timestamp = world_.Wall(), .parents = {own}};
  const Layer& layer = turn.dag.layer(own.round);
  parents->blocks.ForEach([&](size_t position) { header.parents.push_back(layer[position].ref); });
  return header;
}

Parcel Adversary::Sign(BlockHeader header) {
  // Too short to pass for a client's transaction. The timestamp is a lie either way.
  const Payload filler = Pack(std::to_string(++signed_ % 10'000'000));
  header.timestamp += std::chrono::hours(random_.Between(-1, 1));
  return SignBlock(world_.chain, std::move(header), filler, SignTrivially);
}

Parcel Adversary::Sign(const SkipHeader& header) const {
  return SignSkip(world_.chain, header, SignTrivially);
}

void Adversary::Share(const Parcel& parcel) {
  for (const ValidatorId member : members() - silent_) unshared_[member].push_back(parcel);
}

void Adversary::Publish(const Parcel& parcel, const AuthorSet& to) {
  Share(parcel);
  tips_[parcel.message->author()] = parcel.message->top;
  Push(parcel, to);
}

void Adversary::Push(const Parcel& parcel, const AuthorSet& to) {
  if (!to.empty()) network_.Send(parcel.message->author(), to, parcel);
}

void Adversary::Smuggle(ValidatorId author, const std::vector<Parcel>& parcels) {
  const AuthorSet others = members() - AuthorSet{author};
  const ValidatorId carrier = others.empty() ? author : random_.Pick(others);
  for (auto first = parcels.begin(); first != parcels.end();) {
    const auto last = first + std::min<int64_t>(limits::kReplyBlocksMax, parcels.end() - first);
    network_.Send(carrier, victims(), Fetched{.parcels = {first, last}});
    first = last;
  }
}

AuthorSet Adversary::Leaders(const Turn& turn, Round round) const {
  const Schedule& schedule = turn.sequencer.ScheduleAt(round);
  AuthorSet leaders;
  for (int position = 0; position < schedule.leaders; ++position) {
    leaders.Insert(schedule.SlotAt(world_.chain, round, position).leader);
  }
  return leaders;
}

std::span<const AdversaryCard> AdversaryCards() { return kCards; }

std::string AdversaryNames() {
  return fmt::format("{}", fmt::join(kCards | std::views::transform(&AdversaryCard::name), ", "));
}

const AdversaryCard& FindAdversary(std::string_view name) {
  for (const AdversaryCard& card : kCards) {
    if (boost::iequals(name, card.name)) return card;
  }
  throw UsageError("unknown adversary {:?}: choose none or one of {}", name, AdversaryNames());
}

}  // namespace bowhead::sim
