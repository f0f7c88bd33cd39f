#include "tests/storage/fixture.h"

#include <cstdlib>

#include "storage/verify.h"

namespace bowhead {
namespace {

namespace fs = std::filesystem;

class EngineWithRoom : public Engine {
 public:
  EngineWithRoom(std::unique_ptr<Engine> engine, const uint64_t& free_bytes)
      : engine_(std::move(engine)), free_bytes_(free_bytes) {}

  void Write(const Changes& changes, bool sync) override { engine_->Write(changes, sync); }
  std::optional<Bytes> Get(Table table, std::string_view key) const override {
    return engine_->Get(table, key);
  }
  void Scan(std::string_view from, std::string_view to, const Visitor& visit) const override {
    engine_->Scan(from, to, visit);
  }
  uint64_t FreeBytes() const override { return free_bytes_; }

 private:
  std::unique_ptr<Engine> engine_;
  const uint64_t& free_bytes_;
};

Payload PayloadOf(Round round, ValidatorId author, size_t transaction_bytes) {
  if (transaction_bytes == 0) return {};
  std::string transaction = fmt::format("{}/{}", round.value, author.value);
  transaction.resize(transaction_bytes, '.');
  std::string packed;
  AppendTransaction(packed, transaction);
  return {Bytes(std::move(packed)), 1};
}

void ExpectSame(const Commit& read, const Commit& written) {
  EXPECT_EQ(
      std::tie(read.index, read.digest, read.timestamp, read.leader, read.floor),
      std::tie(written.index, written.digest, written.timestamp, written.leader, written.floor));
  EXPECT_TRUE(std::ranges::equal(read.blocks, written.blocks, [](const auto& one, const auto& two) {
    return one.ref == two.ref && one.payload.count == two.payload.count &&
           one.payload.bytes.view() == two.payload.bytes.view();
  }));
}

}  // namespace

SigningKey KeyOf(ValidatorId id) { return SigningKey(KeySeed{static_cast<uint8_t>(id.value + 1)}); }

Signer SignerOf(ValidatorId id) {
  return [key = KeyOf(id)](const Digest& digest) { return key.Sign(digest); };
}

Chain MakeChain(int depth) {
  Committee committee{.parameters = {.depth = depth}};
  for (const ValidatorId id : AuthorSet::FirstN(4)) {
    committee.members.push_back({.public_key = KeyOf(id).public_key()});
  }
  return Chain(committee);
}

History::History(const Chain& chain)
    : chain_(chain), dag_(chain), sequencer_(chain, dag_, InitialCheckpoint(chain)) {
  for (const ValidatorId id : chain.everyone()) tips_.push_back(chain.Genesis(id));
}

Batch History::NextRound(size_t transaction_bytes) {
  Batch batch;
  const Round next = round() + 1;
  const WallTime time{std::chrono::milliseconds(next.value)};
  const std::vector<BlockRef> parents = tips_;
  for (const ValidatorId id : chain_.everyone()) {
    const Parcel parcel =
        SignBlock(chain_, {.round = next, .author = id, .timestamp = time, .parents = parents},
                  PayloadOf(next, id, transaction_bytes), SignerOf(id));
    tips_[id.value] = parcel.message->top;
    dag_.Insert({.ref = parcel.message->top,
                 .parents = dag_.Resolve(parents),
                 .timestamp = time,
                 .origin = parcel.message,
                 .payload = parcel.payload});
    batch.blocks.push_back({parcel.message->top, parcel});
    batch.newest.push_back(parcel.message);
  }
  while (const std::optional<Decision> decision = sequencer_.Next()) {
    if (!decision->commit) continue;
    batch.commits.push_back(decision->commit);
    batch.state = sequencer_.state();
    batch.shared = batch.state->index;
    if (decision->checkpoint) batch.checkpoints.push_back(*decision->checkpoint);
  }
  return batch;
}

StoreTest::StoreTest() {
  std::string pattern = fs::temp_directory_path() / "bowhead-store-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot create {}", pattern);
  root_ = pattern;
  directory_ = root_ / "data";
  CreateStore(directory_, KeyOf(kOwner).public_key());
}

StoreTest::~StoreTest() {
  Close();
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string StoreTest::Open(uint64_t retain_bytes) {
  Close();
  OpenedStore opened = OpenStore(directory_, chain_, kOwner, retain_bytes);
  engine_ = std::make_unique<EngineWithRoom>(std::move(opened.engine), free_bytes_);
  store_ = std::make_unique<Store>(*engine_, chain_, kOwner, retain_bytes);
  return opened.loss;
}

void StoreTest::Close() {
  store_.reset();
  engine_.reset();
}

std::vector<std::string> StoreTest::Grow(int rounds, size_t transaction_bytes) {
  std::vector<std::string> dropped;
  for (int i = 1; i <= rounds; ++i) {
    const Batch batch = history_.NextRound(transaction_bytes);
    Remember(batch);
    store_->Write({batch}, /*sync=*/i == rounds);
    std::ranges::move(store_->Prune(), std::back_inserter(dropped));
  }
  return dropped;
}

void StoreTest::Remember(const Batch& batch) {
  for (const StoredBlock& block : batch.blocks) blocks_[block.ref] = block.parcel;
  for (const CommitPtr& commit : batch.commits) commits_[commit->index] = commit;
  std::ranges::copy(batch.checkpoints, std::back_inserter(checkpoints_));
}

void StoreTest::ExpectWhole() const {
  const Extent extent = store_->extent();
  for (const auto& [index, written] : commits_) {
    const CommitPtr read = store_->ReadCommit(index);
    ASSERT_EQ(read != nullptr, index >= extent.first_commit) << "commit " << index.value;
    if (!read) continue;
    ExpectSame(*read, *written);
    EXPECT_GE(read->floor, extent.horizon);
  }
  for (const auto& [ref, parcel] : blocks_) {
    ASSERT_EQ(Ask({.references = {ref}}).parcels.size(), ref.round > extent.horizon ? 1 : 0)
        << "round " << ref.round.value;
  }
  EXPECT_EQ(VerifyStore(*engine_, chain_).digest, history_.Now().state.digest);
}

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

uint64_t DiskBytes(const fs::path& directory) {
  uint64_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(directory)) {
    std::error_code deleted_meanwhile;
    const uint64_t size = file.file_size(deleted_meanwhile);
    if (!deleted_meanwhile) bytes += size;
  }
  return bytes;
}

}  // namespace bowhead
