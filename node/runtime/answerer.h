#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "network/transport.h"
#include "storage/store.h"

namespace bowhead {

// The thread that answers peers' queries from the store. Peers take turns. One whose bulk lane is
// full, or that has had its share of bytes, is passed over, and keeps only its newest queries.
class Answerer {
 public:
  static constexpr size_t kBytesPerSecondPerPeerMax = 64 * limits::kMiB;

  Answerer(const Store& store, Transport& transport, int validators,
           std::function<void(const std::string& cause)> failed);
  ~Answerer() { Stop(); }

  void Serve(ValidatorId peer, Query query);
  // A bulk lane has room again.
  void Wake();
  void Stop();

 private:
  struct Asker {
    std::deque<Query> queries;
    Instant paid_until;
  };

  void Loop();

  const Store& store_;
  Transport& transport_;
  std::mutex mutex_;
  std::condition_variable changed_;
  PerValidator<Asker> askers_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace bowhead
