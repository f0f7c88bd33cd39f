// The inside of a Replica. Only replica.cc and core.cc include this.
#pragma once

#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "consensus/admission.h"
#include "consensus/sequencer.h"
#include "node/bootstrap.h"
#include "node/catch_up.h"
#include "node/handshake.h"
#include "node/ledger_watch.h"
#include "node/mempool.h"
#include "node/peers.h"
#include "node/proposer.h"
#include "node/repair.h"
#include "node/replica.h"

namespace bowhead {

class Replica::Core {
 public:
  Core(const Chain& chain, ValidatorId self, const ReplicaOptions& options, Recovered recovered);

  Effects Step(Instant now, WallTime wall);
  ReplicaStatus Status() const;

 private:
  friend class Replica;

  void Handle(ValidatorId from, Parcel push);
  void Handle(ValidatorId from, const Report& report);
  void Handle(ValidatorId from, Fetch fetch);
  void Handle(ValidatorId from, Fetched reply);
  void Handle(ValidatorId from, const CheckpointQuery& query);
  void Handle(ValidatorId from, CheckpointOffer offer);
  void Handle(ValidatorId from, const Evidence& evidence);

  void Offer(ValidatorId from, Parcel parcel, bool fetched);
  void CollectAdmitted(bool fetched);
  void CheckOwn(const Signed& message);
  void Commit();
  void Record(Decision decision);
  void Adopt(Checkpoint checkpoint);
  void PassOnEvidence();
  void Synchronize();
  void WatchForStall();
  void SendReports();
  Round Frontier() const { return dag_.Frontier(chain_.rule().quorum); }

  const Chain& chain_;
  ValidatorId self_;

  Dag dag_;
  Sequencer sequencer_;
  Dossiers dossiers_;
  Admission admission_;
  Mempool mempool_;
  Proposer proposer_;
  Peers peers_;
  Repair repair_;
  CatchUp catch_up_;
  Bootstrap bootstrap_;
  Handshake handshake_;
  LedgerWatch watch_;

  // What has happened since the last step.
  std::vector<std::pair<ValidatorId, Message>> inbox_;
  std::vector<Parcel> durable_;
  AuthorSet newly_linked_;

  // The step in progress, or the last one.
  Instant now_;
  Effects effects_;

  Extent extent_;
  Counters counters_;
  std::string schedule_reason_;
  AuthorSet announced_equivocators_;
  std::optional<Instant> committed_at_;
  // The frontier at the last step, and when it counts as stalled if it stays there.
  Round frontier_;
  std::optional<Instant> stalls_at_;
  Instant report_at_;
  Instant progress_notice_at_;
  Instant refusal_notice_at_;
};

}  // namespace bowhead
