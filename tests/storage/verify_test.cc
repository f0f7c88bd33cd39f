#include "storage/verify.h"

#include "storage/keys.h"
#include "storage/rows.h"
#include "tests/storage/fixture.h"

namespace bowhead {
namespace {

using keys::Kind;
using testing::HasSubstr;
using Table = Engine::Table;

// Damages rows through the engine, so that RocksDB's own checksums hold.
class VerifyTest : public StoreTest {
 protected:
  VerifyTest() {
    Open();
    Grow(80);
    std::tie(ref_, parcel_) = *blocks_.lower_bound(StartOf(Round(10)));
  }

  void Put(Table table, const std::string& key, const Bytes& value) {
    engine_->Write({.puts = {{table, key, value}}}, false);
  }
  void Erase(Table table, const std::string& key) {
    engine_->Write({.erases = {{table, key, key + '\0'}}}, false);
  }
  std::string Damage() const {
    return ErrorOf([&] { VerifyStore(*engine_, chain_); });
  }

  BlockRef ref_;
  Parcel parcel_;
};

TEST_F(VerifyTest, CountsWhatASoundStoreHolds) {
  const Verified verified = VerifyStore(*engine_, chain_);
  EXPECT_EQ(verified.blocks, blocks_.size());
  EXPECT_EQ(verified.last_commit.value, commits_.size());
  EXPECT_EQ(verified.checkpoints, checkpoints_.size());
  int64_t delivered = 0;
  for (const auto& [index, commit] : commits_) delivered += std::ssize(commit->blocks);
  EXPECT_EQ(verified.transactions, delivered);
}

TEST_F(VerifyTest, NamesAWrongSignature) {
  auto forged = std::make_shared<Signed>(*parcel_.message);
  forged->signature[0] ^= 1;
  Put(Table::kRecords, keys::Of(ref_), rows::Encode(Parcel{forged, parcel_.payload}));
  EXPECT_THAT(Damage(), HasSubstr("validator 0's block of round 10 has a wrong signature"));
}

TEST_F(VerifyTest, NamesAHeaderUnderAnotherKey) {
  Put(Table::kRecords, keys::Of(ref_), rows::Encode(blocks_.begin()->second));
  EXPECT_THAT(Damage(), HasSubstr("in round 10 is unreadable: its header has another digest"));
}

TEST_F(VerifyTest, NamesTheFirstOfTwoBadPayloads) {
  Erase(Table::kPayloads, keys::Of(history_.tips()[1]));
  EXPECT_THAT(Damage(), HasSubstr("validator 1 in round 80 is missing"));
  EXPECT_THAT(ErrorOf([&] { store_->Recover(); }), HasSubstr("in round 80 is missing"));
  Put(Table::kPayloads, keys::Of(ref_), blocks_.begin()->second.payload.bytes);
  EXPECT_THAT(Damage(), HasSubstr("round 10 comes with a wrong payload"));
}

TEST_F(VerifyTest, NamesAMissingBlock) {
  Erase(Table::kRecords, keys::Of(blocks_.lower_bound(StartOf(Round(79)))->first));
  EXPECT_THAT(Damage(), HasSubstr("refers to"));
  Erase(Table::kRecords, keys::Of(ref_));
  EXPECT_THAT(Damage(), HasSubstr("delivers " + rows::Name(ref_) + ", which is missing"));
}

TEST_F(VerifyTest, NamesAChangedCommit) {
  Commit changed = *commits_.at(CommitIndex(7));
  changed.blocks.erase(changed.blocks.begin());
  Put(Table::kRecords, keys::Of(Kind::kCommit, changed.index), rows::Encode(changed));
  EXPECT_THAT(Damage(), HasSubstr("commit 7 breaks the digest chain"));
}

TEST_F(VerifyTest, MissingCommitIsAnErrorToEveryReader) {
  const CommitIndex last = store_->last_commit();
  Erase(Table::kRecords, keys::Of(Kind::kCommit, last));
  const auto missing = HasSubstr(fmt::format("commit {} is missing", last.value));
  EXPECT_THAT(Damage(), missing);
  EXPECT_THAT(ErrorOf([&] { store_->Recover(); }), missing);
  EXPECT_THAT(ErrorOf([&] { store_->ReadCommit(last); }), missing);
}

TEST_F(VerifyTest, NamesAChangedCheckpoint) {
  Checkpoint changed = checkpoints_.front();
  changed.delivered.pop_back();
  Put(Table::kRecords, keys::Of(Kind::kCheckpoint, changed.state.index), rows::Encode(changed));
  EXPECT_THAT(Damage(), HasSubstr("does not match its digest"));
}

}  // namespace
}  // namespace bowhead
