#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "consensus/dag.h"
#include "node/replica.h"
#include "sim/network.h"

namespace bowhead::sim {

// A Byzantine validator runs a real Replica that never ends its handshake. That replica follows the
// DAG, fetches, stores and serves, and signs nothing: the adversary signs in its place.
inline const ReplicaOptions kFollower{.restored = true, .unlimited_novelty = true};

// Controls all Byzantine validators of a run, its members, with their keys and no others. Left as
// it is, it builds a valid block as soon as it holds a quorum. Subclasses depart from that.
class Adversary {
 public:
  Adversary(World& world, Network& network);
  virtual ~Adversary() = default;

  // Whether a member's replica gets this message.
  bool Lets(ValidatorId member, ValidatorId from, const Message& message) const;
  // Called after each step of a member's replica. Returns whether to step again at once.
  bool Act(ValidatorId member, Replica& replica);
  // What a member's replica or store wants to send.
  void Relay(ValidatorId member, const AuthorSet& to, Message message);

 protected:
  // A member, and what it sees.
  struct Turn {
    ValidatorId self;
    const Dag& dag;
    const Sequencer& sequencer;
  };

  // Signs and sends the member's next block, or does something worse. Called when Draft succeeds.
  virtual void Build(const Turn& turn, BlockHeader header);
  // Returns false to drop the message.
  virtual bool Tamper(ValidatorId member, Message& message);

  // A valid header on top of `own`, without the `avoided` authors if that leaves a quorum.
  std::optional<BlockHeader> Draft(const Turn& turn, const BlockRef& own,
                                   const AuthorSet& avoided = {}) const;
  // Each call gives another block, even for one header.
  Parcel Sign(BlockHeader header);
  Parcel Sign(const SkipHeader& header) const;
  // All members learn of it, and serve it when it is fetched.
  void Share(const Parcel& parcel);
  // Shares it, makes it its author's tip, and pushes it.
  void Publish(const Parcel& parcel, const AuthorSet& to);
  void Push(const Parcel& parcel, const AuthorSet& to);
  // Sends the parcels, unasked, as another member's replies if there is one.
  void Smuggle(ValidatorId author, const std::vector<Parcel>& parcels);
  // From now on the member sends nothing at all.
  void Silence(ValidatorId member) { silent_.Insert(member); }

  // The leaders of a round, as far as the member knows.
  AuthorSet Leaders(const Turn& turn, Round round) const;
  // Whether the moment has come for an attack that is made once.
  bool IsTime() const { return world_.timeline.now() >= strike_at_; }
  const AuthorSet& members() const { return world_.roles.byzantine; }
  const AuthorSet& victims() const { return world_.roles.correct; }

  World& world_;
  Network& network_;
  Random& random_;
  // The block that each member builds on next.
  PerValidator<BlockRef> tips_;

 private:
  Duration strike_at_;
  AuthorSet silent_;
  PerValidator<std::vector<Parcel>> unshared_;
  int64_t signed_ = 0;
};

struct AdversaryCard {
  std::string_view name;
  std::unique_ptr<Adversary> (*make)(World&, Network&);
};

std::span<const AdversaryCard> AdversaryCards();
std::string AdversaryNames();
// Accepts any letter case. Throws UsageError.
const AdversaryCard& FindAdversary(std::string_view name);

}  // namespace bowhead::sim
