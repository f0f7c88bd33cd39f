#include "storage/store.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "storage/answer.h"
#include "storage/damage.h"
#include "storage/identity.h"
#include "storage/recover.h"
#include "storage/retention.h"

namespace bowhead {
namespace {

using keys::Kind;
using Table = Engine::Table;

// While the store cannot get under its budget, it looks at the disk's room this often.
constexpr uint64_t kPruneRetryBytes = 32 * limits::kMiB;

void CheckConsumerName(std::string_view name) {
  if (name.empty() || name.size() > limits::kConsumerNameBytesMax) {
    throw InvalidInput("a consumer's name has 1 to {} bytes, not {}", limits::kConsumerNameBytesMax,
                       name.size());
  }
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; })) {
    throw InvalidInput("a consumer's name may not hold control characters");
  }
}

}  // namespace

struct Store::State {
  // What other threads see of the writer.
  struct Summary {
    Extent extent;
    CommitIndex last_commit;
    uint64_t bytes = 0;
  };

  State(Engine& engine, const Chain& chain, uint64_t retain_bytes)
      : engine(engine),
        reader(engine, chain),
        writer(reader),
        retain_bytes(retain_bytes),
        consumers(reader.Consumers()) {
    Publish();
  }

  void Flush(bool sync) {
    engine.Write(writer.Take(), sync);
    Publish();
  }
  void Publish() {
    const std::lock_guard lock(mutex);
    summary = {writer.progress().extent, writer.last_commit(), writer.bytes()};
  }
  Summary Snapshot() const {
    const std::lock_guard lock(mutex);
    return summary;
  }
  // The consumer, or where it would stand.
  auto PlaceOf(const std::string& name) {
    return std::ranges::lower_bound(consumers, name, {}, &Consumer::name);
  }

  Engine& engine;
  const Reader reader;
  Writer writer;
  const uint64_t retain_bytes;
  // Pruning is pointless before this many bytes are written. Whatever may unblock it resets this.
  uint64_t prune_retry_at = 0;
  CommitIndex shared;

  // Only the writing thread changes what the mutex guards, so that thread reads without it.
  mutable std::mutex mutex;
  Summary summary;
  std::vector<Consumer> consumers;
};

void Store::Format(Engine& engine, const Chain& chain, ValidatorId owner, bool suspect) {
  const rows::Progress progress{.suspect = suspect};
  engine.Write(
      {.puts = {{Table::kRecords, keys::Of(Kind::kIdentity), Bytes(IdentityOf(chain, owner))},
                {Table::kRecords, keys::Of(Kind::kProgress), rows::Encode(progress)}}},
      /*sync=*/true);
}

Store::Store(Engine& engine, const Chain& chain, ValidatorId owner, uint64_t retain_bytes) {
  CheckIdentity(Reader(engine, chain).Identity().view(), "the store", chain, owner);
  state_ = std::make_unique<State>(engine, chain, retain_bytes);
}

Store::~Store() = default;

Recovered Store::Recover() const { return RecoverFrom(state_->reader); }

void Store::Write(const std::vector<Batch>& batches, bool sync) {
  if (!sync && std::ranges::all_of(batches, &Batch::empty)) return;
  for (const Batch& batch : batches) {
    state_->writer.Add(batch);
    const CommitIndex before = std::exchange(state_->shared, batch.shared.value_or(state_->shared));
    if (!batch.checkpoints.empty() || state_->shared > before) state_->prune_retry_at = 0;
  }
  state_->Flush(sync);
}

std::vector<std::string> Store::Prune() {
  State& state = *state_;
  const uint64_t written = state.writer.progress().bytes_written;
  if (state.writer.bytes() <= state.retain_bytes || written < state.prune_retry_at) return {};
  Pruning pruning = PlanPruning(state.engine, state.reader, state.writer, state.consumers,
                                state.shared, state.retain_bytes);
  if (pruning.base) {
    state.writer.PruneUpTo(*pruning.base);
    state.Flush(/*sync=*/false);
  }
  if (state.writer.bytes() > state.retain_bytes) state.prune_retry_at = written + kPruneRetryBytes;
  return std::move(pruning.dropped);
}

Extent Store::extent() const { return state_->Snapshot().extent; }
CommitIndex Store::last_commit() const { return state_->Snapshot().last_commit; }
uint64_t Store::bytes() const { return state_->Snapshot().bytes; }

Message Store::Answer(const Query& query) const {
  if (const auto* fetch = std::get_if<Fetch>(&query)) {
    return AnswerFetch(state_->reader, extent().horizon, *fetch);
  }
  return OfferCheckpoints(state_->reader, std::get<CheckpointQuery>(query));
}

CommitPtr Store::ReadCommit(CommitIndex index) const {
  if (index > last_commit()) return nullptr;
  if (std::optional<Commit> commit = state_->reader.FindCommit(index)) {
    return std::make_shared<const Commit>(*std::move(commit));
  }
  // The summary may not show a pruning yet; the progress row changes together with the commits.
  if (index < state_->reader.Progress().extent.first_commit) return nullptr;
  throw StoreDamage(fmt::format("commit {} is missing", index.value));
}

void Store::Acknowledge(const std::string& consumer, CommitIndex index) {
  State& state = *state_;
  CheckConsumerName(consumer);
  if (index.value < 0 || index.value > limits::kOrdinalMax) {
    throw InvalidInput("{} is not a commit index", index.value);
  }
  const auto place = state.PlaceOf(consumer);
  const bool is_new = place == state.consumers.end() || place->name != consumer;
  if (!is_new && index <= place->acknowledged) return;
  if (is_new && state.consumers.size() >= limits::kConsumersMax) {
    throw InvalidInput("there are {} consumers already; remove one first", limits::kConsumersMax);
  }

  state.engine.Write(
      {.puts = {{Table::kRecords, keys::OfConsumer(consumer), rows::EncodeConsumer(index)}}},
      /*sync=*/true);
  state.prune_retry_at = 0;
  const std::lock_guard lock(state.mutex);
  if (is_new) {
    state.consumers.insert(place, {consumer, index});
  } else {
    place->acknowledged = index;
  }
}

bool Store::RemoveConsumer(const std::string& consumer) {
  State& state = *state_;
  const auto place = state.PlaceOf(consumer);
  if (place == state.consumers.end() || place->name != consumer) return false;
  const std::string key = keys::OfConsumer(consumer);
  state.engine.Write({.erases = {{Table::kRecords, key, key + '\0'}}}, /*sync=*/true);
  state.prune_retry_at = 0;
  const std::lock_guard lock(state.mutex);
  state.consumers.erase(place);
  return true;
}

std::vector<Consumer> Store::consumers() const {
  const std::lock_guard lock(state_->mutex);
  return state_->consumers;
}

}  // namespace bowhead
