// A store in real RocksDB, filled with the signed blocks and commits of a committee of four.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "consensus/sequencer.h"
#include "storage/open.h"
#include "storage/store.h"

namespace bowhead {

inline constexpr ValidatorId kOwner(0);
inline constexpr uint64_t kUnlimited = uint64_t{1} << 50;

SigningKey KeyOf(ValidatorId id);
Signer SignerOf(ValidatorId id);
// A checkpoint falls every 32 rounds.
Chain MakeChain(int depth = 16);

// What a Replica would write, round by round, if every block reached it in time.
class History {
 public:
  explicit History(const Chain& chain);

  // Each block holds one transaction of this size, or none.
  Batch NextRound(size_t transaction_bytes);
  Checkpoint Now() const { return {sequencer_.state(), dag_.Delivered()}; }
  Round round() const { return tips_.front().round; }
  const std::vector<BlockRef>& tips() const { return tips_; }

 private:
  const Chain& chain_;
  Dag dag_;
  Sequencer sequencer_;
  std::vector<BlockRef> tips_;
};

class StoreTest : public testing::Test {
 protected:
  StoreTest();
  ~StoreTest() override;

  // Opens, closing first. Returns what was lost.
  std::string Open(uint64_t retain_bytes = kUnlimited);
  void Close();
  // Writes and prunes, as a node does, and remembers what it wrote. Returns the consumers dropped.
  std::vector<std::string> Grow(int rounds, size_t transaction_bytes = 100);
  void Remember(const Batch& batch);
  Fetched Ask(const Fetch& fetch) const { return std::get<Fetched>(store_->Answer(fetch)); }
  // The store holds exactly the commits and blocks that its extent says, and passes VerifyStore.
  void ExpectWhole() const;

  const Chain chain_ = MakeChain();
  History history_{chain_};
  std::map<BlockRef, Parcel> blocks_;
  std::map<CommitIndex, CommitPtr> commits_;
  std::vector<Checkpoint> checkpoints_;

  std::filesystem::path root_;
  std::filesystem::path directory_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Store> store_;
  // What the engine reports as the room on its disk.
  uint64_t free_bytes_ = kUnlimited;
};

// The message of the Error that `action` throws, or "no error".
std::string ErrorOf(const std::function<void()>& action);
uint64_t DiskBytes(const std::filesystem::path& directory);

}  // namespace bowhead
