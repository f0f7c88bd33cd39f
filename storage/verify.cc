#include "storage/verify.h"

#include <algorithm>
#include <map>

#include "storage/damage.h"
#include "storage/reader.h"

namespace bowhead {
namespace {

class Verifier {
 public:
  Verifier(const Engine& engine, const Chain& chain) : reader_(engine, chain), chain_(chain) {}

  Verified Run() {
    const rows::Progress progress = reader_.Progress();
    const CommitterState state = reader_.State();
    verified_ = {progress.extent, state.index, state.digest};
    verified_.suspect = progress.suspect;
    loaded_ = progress.extent.horizon;

    const CommitterState base = reader_.CheckpointAt(progress.extent.first_commit - 1).state;
    CheckCheckpoint(base.index, base.digest);
    reader_.ScanCommits(base, state, [&](const Commit& commit) { CheckCommit(commit); });
    LoadUpTo(Round(limits::kOrdinalMax));
    Forget(state.floor);
    for (const auto& [ref, block] : window_) CheckReferences(block, state.floor);

    for (const SignedPtr& message : reader_.NewestMessages()) CheckSignature(chain_, *message);
    for (const Evidence& evidence : reader_.AllEvidence()) {
      CheckSignature(chain_, *evidence.first);
      CheckSignature(chain_, *evidence.second);
    }
    for (const rows::Milestone& milestone : reader_.RecentMilestones()) CheckMilestone(milestone);
    // Reading them is their check.
    reader_.Consumers();
    return verified_;
  }

 private:
  void CheckCommit(const Commit& commit) {
    LoadUpTo(commit.leader.round);
    Forget(commit.floor);
    for (const DeliveredBlock& delivered : commit.blocks) {
      const auto found = window_.find(delivered.ref);
      if (found == window_.end() || found->second.transactions != delivered.payload.count) {
        throw InvalidInput("commit {} delivers {}, which {}", commit.index.value,
                           rows::Name(delivered.ref),
                           found == window_.end() ? "is missing" : "has another count");
      }
      CheckReferences(found->second, commit.floor);
      verified_.transactions += delivered.payload.count;
    }
    CheckCheckpoint(commit.index, commit.digest);
  }

  void LoadUpTo(Round round) {
    reader_.ScanBlocks(StartOf(loaded_ + 1), round, [&](const BlockRef& ref, std::string_view row) {
      rows::Block block = rows::DecodeBlock(chain_, ref, row);
      CheckSignature(chain_, *block.message);
      const Parcel parcel = reader_.WithPayload(block).value();
      CheckPayload(parcel);
      if (ParsePayload(parcel.payload.bytes).count != block.transactions) {
        throw InvalidInput("{} has a wrong count of transactions", rows::Name(ref));
      }
      window_.emplace_hint(window_.end(), ref, std::move(block));
      ++verified_.blocks;
      return true;
    });
    loaded_ = std::max(loaded_, round);
  }

  void Forget(Round floor) {
    window_.erase(window_.begin(), window_.lower_bound(StartOf(floor + 1)));
  }

  // A reference at or below the floor counts as satisfied, so its block may never have been held.
  void CheckReferences(const rows::Block& block, Round floor) const {
    const auto check = [&](const BlockRef& ref) {
      if (ref.round > floor && !window_.contains(ref)) {
        throw InvalidInput("{} refers to {}, which is missing", rows::Name(block.ref),
                           rows::Name(ref));
      }
    };
    const Signed& message = *block.message;
    if (const BlockHeader* header = message.block()) {
      std::ranges::for_each(header->parents, check);
      std::ranges::for_each(header->late, check);
    } else {
      const Round round = block.ref.round;
      check(round == message.first_round() ? message.skip()->anchor : message.At(round - 1));
    }
  }

  // Checks the checkpoint at this index, if there is one.
  void CheckCheckpoint(CommitIndex index, const Digest& commit_digest) {
    if (index < next_milestone_) return;
    next_milestone_ = CommitIndex(limits::kOrdinalMax);
    reader_.ScanMilestones(index, [&](const rows::Milestone& milestone) {
      if (milestone.index > index) {
        next_milestone_ = milestone.index;
        return false;
      }
      if (CheckMilestone(milestone).digest != commit_digest) {
        throw InvalidInput("checkpoint {} is not of this ledger", index.value);
      }
      ++verified_.checkpoints;
      return true;
    });
  }

  CommitterState CheckMilestone(const rows::Milestone& milestone) const {
    Checkpoint checkpoint = reader_.CheckpointAt(milestone.index);
    if (CheckpointDigest(checkpoint) != milestone.digest) {
      throw InvalidInput("checkpoint {} does not match its digest", milestone.index.value);
    }
    return std::move(checkpoint.state);
  }

  const Reader reader_;
  const Chain& chain_;
  Verified verified_;
  // The blocks above the floor of the commit at hand, up to round `loaded_`.
  std::map<BlockRef, rows::Block> window_;
  Round loaded_;
  CommitIndex next_milestone_;
};

}  // namespace

Verified VerifyStore(const Engine& engine, const Chain& chain) {
  try {
    return Verifier(engine, chain).Run();
  } catch (const InvalidInput& error) {
    throw StoreDamage(error.what());
  }
}

}  // namespace bowhead
