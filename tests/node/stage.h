// One real Replica, validator 0, on a real store. The test plays its peers and its clock.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "node/replica.h"
#include "storage/open.h"
#include "tests/support/test_chain.h"

namespace bowhead {

inline constexpr ValidatorId kSelf{0};

class Stage {
 public:
  explicit Stage(const Parameters& parameters = {}, int validators = 4);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  // Starts the replica from the store, with all links up.
  void Start(const ReplicaOptions& options = {});
  // Each peer reports that it has seen nothing, which ends an ordinary handshake.
  void Greet(const std::vector<int>& peers = {1, 2, 3});
  Report BlankReport(int peer) const;

  // A peer's block on the known blocks of these authors, or of all, in the round below.
  Parcel Make(int author, int round, std::vector<int> parents = {}, Payload payload = {},
              std::vector<BlockRef> late = {});
  void Push(int author, int round, const std::vector<int>& parents = {});
  void Receive(int from, Message message);
  void Submit(Ticket ticket, const std::vector<std::string>& transactions);
  void Wait(Duration time);

  const TestChain& chain() const { return chain_; }
  Replica& replica() { return *replica_; }
  int64_t round() const { return replica_->Status().round.value; }
  const Parcel& block(int author, int round) const { return blocks_.at({round, author}); }

  // The messages of one kind that were sent since the last call for that kind, with their
  // receivers.
  template <typename Kind>
  std::vector<std::pair<AuthorSet, Kind>> TakeSent() {
    std::vector<std::pair<AuthorSet, Kind>> taken;
    std::erase_if(sends_, [&](const Send& send) {
      const auto* message = std::get_if<Kind>(&send.message);
      if (message != nullptr) taken.emplace_back(send.to, *message);
      return message != nullptr;
    });
    return taken;
  }

  // All that the replica has put out.
  std::vector<CommitPtr> commits;
  std::vector<Outcome> outcomes;
  CommitIndex shared;
  std::string log;
  std::string halt;

 private:
  void Run();

  TestChain chain_;
  std::filesystem::path directory_;
  OpenedStore opened_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Replica> replica_;
  Instant now_{std::chrono::hours(1)};
  Instant wake_at_ = kNever;
  std::map<std::pair<int64_t, int>, Parcel> blocks_;
  std::vector<Send> sends_;
};

}  // namespace bowhead
