#include <algorithm>

#include "sim/adversaries/cards.h"

namespace bowhead::sim {
namespace {

// Builds valid blocks, and lies to whoever catches up. It claims rounds and commits that do not
// exist, serves nothing or a part, and all members attest one forged checkpoint.
class Liar : public Adversary {
 public:
  using Adversary::Adversary;

 private:
  static constexpr int64_t kHuge = limits::kOrdinalMax / 2;

  bool Tamper(ValidatorId /*member*/, Message& message) override {
    if (auto* report = std::get_if<Report>(&message)) Falsify(*report);
    if (auto* offer = std::get_if<CheckpointOffer>(&message)) Falsify(*offer);
    auto* reply = std::get_if<Fetched>(&message);
    return reply == nullptr || Falsify(*reply);
  }

  void Falsify(Report& report) {
    if (random_.Percent(70)) report.frontier = Round(kHuge);
    if (random_.Percent(50)) report.commit_index = CommitIndex(kHuge);
    if (random_.Percent(50)) report.commit_digest = random_.AnyDigest();
    if (random_.Percent(30)) report.tip.digest = random_.AnyDigest();
    report.horizon = Round(random_.Percent(70) ? 0 : kHuge);
    report.yours = nullptr;
  }

  // Returns false to send nothing.
  bool Falsify(Fetched& reply) {
    std::vector<Parcel>& parcels = reply.parcels;
    switch (random_.Between(0, 5)) {
      case 0:
        parcels.clear();
        return true;
      case 1:
        if (parcels.size() > 1) reply.next = parcels[1].message->top;
        parcels.resize(std::min<size_t>(parcels.size(), 1));
        return true;
      case 2:
        if (!parcels.empty()) parcels.erase(parcels.begin());
        return true;
      case 3:
        std::ranges::reverse(parcels);
        reply.next = StartOf(Round(1));
        return true;
      case 4:
        if (parcels.size() < 2) return true;
        reply.next = parcels[1].message->top;
        parcels.assign(limits::kReplyBlocksMax / 2, Parcel(parcels[0]));
        return true;
      default:
        return false;
    }
  }

  void Falsify(CheckpointOffer& offer) {
    Checkpoint forged = InitialCheckpoint(world_.chain);
    forged.state.index = CommitIndex(kHuge);
    forged.state.leader.round = Round(kHuge);
    forged.state.floor = FloorUnder(world_.chain, Round(kHuge));
    if (offer.checkpoint) {
      // It has attested the true one, so it is asked for that.
      offer.checkpoint->delivered.clear();
    } else {
      offer.checkpoint = forged;
    }
    if (offer.attestations.size() == limits::kAttestationsMax) offer.attestations.pop_back();
    offer.attestations.push_back({forged.state.index, CheckpointDigest(forged)});
  }
};

}  // namespace

std::unique_ptr<Adversary> MakeLiar(World& world, Network& network) {
  return std::make_unique<Liar>(world, network);
}

}  // namespace bowhead::sim
