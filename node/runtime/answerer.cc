#include "node/runtime/answerer.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "network/clock.h"

namespace bowhead {
namespace {

constexpr Duration kSavingsMax = std::chrono::seconds(1);
// Finding a block costs about as much as reading and sending this many bytes.
constexpr size_t kLookupBytes = 2 * limits::kKiB;

Duration PriceOf(const Message& answer) {
  size_t bytes = kLookupBytes;
  if (const auto* fetched = std::get_if<Fetched>(&answer)) {
    for (const Parcel& parcel : fetched->parcels)
      bytes += kLookupBytes + parcel.payload.bytes.size();
  } else if (const auto& checkpoint = std::get<CheckpointOffer>(answer).checkpoint) {
    bytes += checkpoint->delivered.size() * sizeof(BlockRef);
  }
  return Duration(bytes * Duration::period::den / Answerer::kBytesPerSecondPerPeerMax);
}

}  // namespace

Answerer::Answerer(const Store& store, Transport& transport, int validators,
                   std::function<void(const std::string&)> failed)
    : store_(store),
      transport_(transport),
      askers_(validators),
      thread_([this, failed = std::move(failed)] {
        pthread_setname_np(pthread_self(), "answer");
        try {
          Loop();
        } catch (const std::exception& error) {
          failed(error.what());
        }
      }) {}

void Answerer::Serve(ValidatorId peer, Query query) {
  {
    const std::scoped_lock lock(mutex_);
    std::deque<Query>& queries = askers_[peer].queries;
    if (std::ssize(queries) == limits::kQueriesPerPeerMax) queries.pop_front();
    queries.push_back(std::move(query));
  }
  changed_.notify_one();
}

void Answerer::Wake() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_one();
}

void Answerer::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Answerer::Loop() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    Instant wake_at = kNever;
    for (const ValidatorId peer : AuthorSet::FirstN(askers_.size())) {
      Asker& asker = askers_[peer];
      if (asker.queries.empty() || !transport_.HasRoom(peer, Lane::kBulk)) continue;
      const Instant now = Now();
      wake_at = std::min(wake_at, asker.paid_until);
      if (asker.paid_until > now) continue;

      const Query query = std::move(asker.queries.front());
      asker.queries.pop_front();
      lock.unlock();
      Message answer = store_.Answer(query);
      const Duration price = PriceOf(answer);
      transport_.Send({peer}, std::move(answer));
      lock.lock();
      asker.paid_until = std::max(asker.paid_until, now - kSavingsMax) + price;
    }
    if (wake_at == kNever) {
      changed_.wait(lock);
    } else if (wake_at > Now()) {
      changed_.wait_until(lock, wake_at);
    }
  }
}

}  // namespace bowhead
