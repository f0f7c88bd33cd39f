#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "client/client.h"
#include "client/latencies.h"

namespace bowhead {

// Throws UsageError, naming the option, unless a load can run at this rate.
void CheckRate(std::string_view option, double rate);

struct LoadOptions {
  // Transactions a second, over all clients.
  double rate = 0;
  // Makes the wire bytes of a SubmitRequest with this many transactions of at most this size.
  std::function<Bytes(int64_t count)> make_request;
  size_t transaction_bytes = 0;
  // Each client makes one Submit call at a time, of one transaction, in place of a SubmitStream.
  bool unary = false;
  // The measured window follows the warm-up. Without a duration it has no end.
  Duration warm_up{0};
  std::optional<Duration> duration;
};

// In transactions.
struct LoadTally {
  // Of those due in the window that got a receipt, from the time when each was due.
  Latencies latencies;
  // Whose receipts arrived in the window.
  int64_t received = 0;
  // Due in the window; of those, refused by a node; and lost with a call that failed.
  int64_t offered = 0;
  int64_t refused = 0;
  int64_t failed = 0;
  // Why a call last ended badly.
  std::string error;
};

// An open-loop load, from construction to destruction. The clients take the timetable's batches in
// turn. One that a node holds back keeps only its place in the timetable, so memory stays flat.
class Load {
 public:
  Load(const std::vector<Client>& clients, LoadOptions options);
  ~Load();

  // Whether the window is over, with nothing left to send or to wait for.
  bool Drained() const;
  // What has happened since the last call.
  LoadTally TakeTally();

 private:
  class Sender;

  std::shared_ptr<Sender> sender_;
  // gRPC's timers count in milliseconds, which would show in the latencies.
  std::jthread pacer_;
};

}  // namespace bowhead
