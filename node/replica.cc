#include "node/replica.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "node/core.h"

namespace bowhead {

Replica::Replica(const Chain& chain, ValidatorId self, const ReplicaOptions& options,
                 Recovered recovered)
    : core_(std::make_unique<Core>(chain, self, options, std::move(recovered))) {}

Replica::~Replica() = default;

void Replica::OnMessage(ValidatorId from, Message message) {
  core_->inbox_.emplace_back(from, std::move(message));
}

void Replica::OnLink(ValidatorId peer, bool up) {
  core_->peers_.OnLink(peer, up);
  core_->repair_.OnLink(peer);
  if (up) core_->newly_linked_.Insert(peer);
}

void Replica::OnSubmit(Ticket ticket, Payload request) {
  core_->mempool_.Add(ticket, std::move(request));
}

void Replica::OnDurable(std::vector<Parcel> own) {
  std::ranges::move(own, std::back_inserter(core_->durable_));
}

void Replica::OnPruned(const Extent& extent) {
  // A report from before an adoption can arrive after it.
  if (extent.horizon >= core_->extent_.horizon) core_->extent_ = extent;
}

Effects Replica::Step(Instant now, WallTime wall) { return core_->Step(now, wall); }
ReplicaStatus Replica::Status() const { return core_->Status(); }
std::vector<Evidence> Replica::evidence() const { return core_->dossiers_.evidence(); }
const Dag& Replica::dag() const { return core_->dag_; }
const Sequencer& Replica::sequencer() const { return core_->sequencer_; }

}  // namespace bowhead
