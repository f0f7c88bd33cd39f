#include "tests/node/stage.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <utility>

namespace bowhead {
namespace {

constexpr uint64_t kRetainBytes = 1024 * limits::kMiB;

}  // namespace

Stage::Stage(const Parameters& parameters, int validators) : chain_(validators, parameters) {
  static int count = 0;
  directory_ = fmt::format("{}bowhead-stage-{}-{}", testing::TempDir(), getpid(), ++count);
  CreateStore(directory_, chain_.member(kSelf).public_key);
  opened_ = OpenStore(directory_, chain_, kSelf, kRetainBytes);
  store_ = std::make_unique<Store>(*opened_.engine, chain_, kSelf, kRetainBytes);
}

Stage::~Stage() {
  store_.reset();
  opened_.engine.reset();
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

void Stage::Start(const ReplicaOptions& options) {
  replica_ = std::make_unique<Replica>(chain_, kSelf, options, store_->Recover());
  for (const ValidatorId peer : chain_.everyone() - AuthorSet{kSelf}) replica_->OnLink(peer, true);
  halt.clear();
  Run();
}

Report Stage::BlankReport(int peer) const {
  return {.commit_digest = chain_.id(), .tip = chain_.Genesis(ValidatorId(peer))};
}

void Stage::Greet(const std::vector<int>& peers) {
  for (const int peer : peers) Receive(peer, BlankReport(peer));
}

Parcel Stage::Make(int author, int round, std::vector<int> parents, Payload payload,
                   std::vector<BlockRef> late) {
  if (parents.empty()) {
    for (int id = 0; id < chain_.size(); ++id) {
      if (round == 1 || blocks_.contains({round - 1, id})) parents.push_back(id);
    }
  }
  BlockHeader header{.round = Round(round), .author = ValidatorId(author), .late = std::move(late)};
  for (const int id : parents) {
    header.parents.push_back(round == 1 ? chain_.Genesis(ValidatorId(id))
                                        : block(id, round - 1).message->top);
  }
  Parcel parcel = chain_.Block(std::move(header), std::move(payload));
  blocks_.try_emplace({round, author}, parcel);
  return parcel;
}

void Stage::Push(int author, int round, const std::vector<int>& parents) {
  Receive(author, Make(author, round, parents));
}

void Stage::Receive(int from, Message message) {
  message = Decode(chain_, Flatten(Encode(message)));
  replica_->OnMessage(ValidatorId(from), std::move(message));
  Run();
}

void Stage::Submit(Ticket ticket, const std::vector<std::string>& transactions) {
  replica_->OnSubmit(ticket, Pack(transactions));
  Run();
}

void Stage::Wait(Duration time) {
  const Instant until = now_ + time;
  while (wake_at_ <= until) {
    now_ = wake_at_;
    Run();
  }
  now_ = until;
}

void Stage::Run() {
  for (bool again = true; again && halt.empty();) {
    Effects effects = replica_->Step(now_, WallTime());
    ASSERT_GT(effects.wake_at, now_);
    wake_at_ = effects.halt ? kNever : effects.wake_at;
    halt = effects.halt.value_or("");
    sends_.insert(sends_.end(), effects.sends.begin(), effects.sends.end());
    commits.insert(commits.end(), effects.batch.commits.begin(), effects.batch.commits.end());
    shared = effects.batch.shared.value_or(shared);
    outcomes.insert(outcomes.end(), effects.outcomes.begin(), effects.outcomes.end());
    for (const Notice& notice : effects.notices) log += notice.text + "\n";

    const std::vector<Parcel> own =
        Persist(*store_, chain_, chain_.SignerOf(kSelf), {effects.batch}, effects.proposal);
    for (const Parcel& parcel : own) blocks_[{parcel.message->top.round.value, 0}] = parcel;
    replica_->OnDurable(own);
    again = !own.empty();
  }
}

}  // namespace bowhead
