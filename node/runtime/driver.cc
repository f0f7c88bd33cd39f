#include "node/runtime/driver.h"

#include <algorithm>
#include <utility>

#include "network/clock.h"

namespace bowhead {
namespace {

constexpr Duration kWriteDelayMax = std::chrono::milliseconds(20);
constexpr size_t kDelayedBytesMax = 256 * limits::kKiB;
constexpr size_t kRecordBytes = 512;

size_t WeightOf(const Batch& batch) {
  size_t bytes = kRecordBytes * (1 + batch.blocks.size() + batch.commits.size());
  for (const StoredBlock& block : batch.blocks) {
    bytes += block.parcel.message->encoded.size() + block.parcel.payload.bytes.size();
  }
  return bytes;
}

}  // namespace

void Driver::Run() {
  while (parts_.loop.RunReady(Step())) {
  }
  parts_.disk.Write(std::move(unsent_));
}

Instant Driver::Step() {
  for (; !inbox_.empty() && !parts_.disk.full(); inbox_.pop_front()) {
    Envelope& envelope = inbox_.front();
    parts_.transport.Consumed(envelope);
    parts_.replica.OnMessage(envelope.from, std::move(envelope.message));
  }

  const Instant now = Now();
  Effects effects = parts_.replica.Step(now, WallNow());
  for (const Notice& notice : effects.notices) {
    (notice.level == Notice::Level::kInfo ? LogInfo : LogWarning)(notice.text);
  }
  if (effects.halt) throw Error("{}", *effects.halt);

  // Before any receipt, so that a client that has one finds its commit.
  parts_.subscriptions.Publish(effects.batch);
  for (Send& send : effects.sends) parts_.transport.Send(send.to, std::move(send.message));
  parts_.submissions.Settle(std::move(effects.outcomes));
  Write(effects, now);
  for (Serve& serve : effects.serves) parts_.answerer.Serve(serve.peer, std::move(serve.query));
  for (const Verdict& verdict : effects.verdicts) parts_.metrics.Count(verdict);
  return std::min(effects.wake_at, write_at_);
}

void Driver::Write(Effects& effects, Instant now) {
  if (!effects.batch.empty()) {
    unsent_.bytes += WeightOf(effects.batch);
    // Queries are answered from the disk, and so are subscribers after a bootstrap.
    write_at_ = std::min(write_at_, effects.batch.adopted ? now : now + kWriteDelayMax);
    unsent_.batches.push_back(std::move(effects.batch));
  }
  unsent_.proposal = std::move(effects.proposal);
  const bool asked_for = !effects.serves.empty() && !unsent_.batches.empty();
  if (unsent_.proposal || asked_for || unsent_.bytes > kDelayedBytesMax || now >= write_at_) {
    parts_.disk.Write(std::exchange(unsent_, {}));
    write_at_ = kNever;
  }
}

}  // namespace bowhead
