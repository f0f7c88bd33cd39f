#include "node/runtime/api/subscriptions.h"

#include <algorithm>
#include <utility>

#include "node/runtime/api/commit_pieces.h"

namespace bowhead {
namespace {

constexpr size_t kPieceOverheadBytes = limits::kKiB;
// A commit is shown before it is written, so one that has left the cache may not be on disk yet.
constexpr Duration kUnwrittenPause = std::chrono::milliseconds(5);

}  // namespace

std::string PrunedMessage(CommitIndex wanted, CommitIndex first_held) {
  return fmt::format("commit {} is not held by this validator; the first commit held is {}",
                     wanted.value, first_held.value);
}

void Subscriptions::Run::Append(const Commit& commit) {
  for (Rope& piece : ToPieces(commit)) {
    weight += SizeOf(piece) + kPieceOverheadBytes;
    pieces.push_back(std::move(piece));
  }
  next = commit.index + 1;
}

Subscriptions::Subscriptions(CompletionThread& thread, const Store& store,
                             std::function<void(const std::string&)> failed)
    : thread_(thread), store_(store), failed_(std::move(failed)), newest_(store.last_commit()) {}

bool Subscriptions::HasRoomFor(ServerCall& call) const {
  if (count_ < limits::kSubscribersMax) return true;
  call.Finish(grpc::RESOURCE_EXHAUSTED,
              fmt::format("{} subscriptions are open, which is the limit", count()));
  return false;
}

void Subscriptions::Serve(const ServerCallPtr& call, std::optional<CommitIndex> from,
                          std::string consumer) {
  if (!call->open() || !HasRoomFor(*call)) return;
  const auto subscriber = std::make_shared<Subscriber>(Subscriber{call, std::move(consumer), from});
  subscribers_.insert(subscriber);
  ++count_;
  call->OnEnd([this, subscriber] {
    subscriber->ended = true;
    if (!subscriber->reading) Forget(subscriber);
  });
  Advance(subscriber);
}

void Subscriptions::Forget(const SubscriberPtr& subscriber) {
  subscribers_.erase(subscriber);
  if (--count_ > 0) return;
  cache_.clear();
  cache_weight_ = 0;
}

void Subscriptions::Publish(const Batch& batch) {
  if (batch.commits.empty() && !batch.adopted) return;
  const CommitIndex newest =
      batch.commits.empty() ? batch.adopted->state.index : batch.commits.back()->index;
  // In this order, so that a new subscriber either is counted or sees the new index.
  newest_ = newest;
  if (count_ == 0) return;
  thread_.Post([this, commits = batch.commits] {
    for (const CommitPtr& commit : commits) Cache(*commit);
    for (const SubscriberPtr& subscriber : subscribers_) Advance(subscriber);
  });
}

void Subscriptions::Dismiss(const std::string& dropped_consumer) {
  thread_.Post([this, dropped_consumer] {
    for (const SubscriberPtr& subscriber : subscribers_) {
      if (subscriber->consumer != dropped_consumer) continue;
      subscriber->call->Finish(
          grpc::OUT_OF_RANGE,
          fmt::format("the consumer was dropped because the disk is about to fill; the first "
                      "commit held is {}",
                      store_.extent().first_commit.value));
    }
  });
}

void Subscriptions::Cache(const Commit& commit) {
  Run& run = cache_[commit.index];
  run.Append(commit);
  cache_weight_ += run.weight;
  while (cache_weight_ > kCacheBytesMax && cache_.size() > 1) {
    cache_weight_ -= cache_.extract(cache_.begin()).mapped().weight;
  }
}

void Subscriptions::Advance(const SubscriberPtr& subscriber) {
  const std::optional<CommitIndex>& next = subscriber->next;
  if (subscriber->busy || !subscriber->call->open()) return;
  if (next.value_or(CommitIndex(1)) > newest()) return;
  subscriber->busy = true;
  if (!next || !cache_.contains(*next)) {
    subscriber->reading = true;
    return reader_.Post([this, subscriber, next] { ReadFromDisk(subscriber, next); });
  }
  for (size_t weight = 0; weight < kBurstBytesMax && cache_.contains(*next);) {
    weight += Queue(*subscriber, cache_.at(*next));
  }
  subscriber->call->Flush([this, subscriber] { Resume(subscriber); });
}

void Subscriptions::ReadFromDisk(const SubscriberPtr& subscriber, std::optional<CommitIndex> next) {
  try {
    Run run{.next = next.value_or(store_.extent().first_commit)};
    while (run.weight < kBurstBytesMax) {
      const CommitPtr commit = store_.ReadCommit(run.next);
      if (!commit) break;
      run.Append(*commit);
    }
    thread_.Post([this, subscriber, run = std::move(run)] { OnRead(subscriber, run); });
  } catch (const std::exception& error) {
    failed_(error.what());
  }
}

void Subscriptions::OnRead(const SubscriberPtr& subscriber, const Run& run) {
  subscriber->reading = false;
  if (subscriber->ended) return Forget(subscriber);
  const auto resume = [this, subscriber] { Resume(subscriber); };
  if (!run.pieces.empty()) {
    Queue(*subscriber, run);
    return subscriber->call->Flush(resume);
  }
  const CommitIndex first_held = store_.extent().first_commit;
  if (subscriber->next && *subscriber->next < first_held) {
    return subscriber->call->Finish(grpc::OUT_OF_RANGE, PrunedMessage(run.next, first_held));
  }
  thread_.After(kUnwrittenPause, resume);
}

void Subscriptions::Resume(const SubscriberPtr& subscriber) {
  subscriber->busy = false;
  Advance(subscriber);
}

size_t Subscriptions::Queue(Subscriber& subscriber, const Run& run) {
  for (const Rope& piece : run.pieces) subscriber.call->Queue(piece);
  subscriber.next = run.next;
  return run.weight;
}

}  // namespace bowhead
