#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <unordered_map>

#include "network/completion_thread.h"
#include "network/server_call.h"
#include "node/effects.h"

namespace bowhead {

// Submit and SubmitStream, and the bound on the requests that await an outcome. When it is reached,
// Submit is refused and streams are no longer read; they then get room in the order they asked.
class Submissions {
 public:
  // What a request counts against the bound, besides its bytes.
  static constexpr size_t kRequestOverheadBytes = 512;
  static constexpr int kStreamsMax = 1024;
  // gRPC reads some 4 MiB ahead on a stream that is paused.
  static constexpr size_t kPausedStreamsMax = 32;
  // Requests of one stream whose receipts the client has yet to take.
  static constexpr size_t kUnansweredPerStreamMax = 16384;

  struct Events {
    std::function<void(Ticket, Payload)> submit;
    std::function<void(Duration latency)> committed;
  };

  Submissions(CompletionThread& thread, uint64_t bytes_max, Events events)
      : thread_(thread), bytes_max_(bytes_max), events_(std::move(events)) {}

  // On the completion thread.
  void ServeUnary(const ServerCallPtr& call);
  void ServeStream(const ServerCallPtr& call);

  // From any thread.
  void Settle(std::vector<Outcome> outcomes);
  uint64_t bytes() const { return bytes_; }
  int64_t refused() const { return refused_; }

 private:
  struct Ending {
    grpc::StatusCode code = grpc::OK;
    std::string message;
  };
  struct Session {
    ServerCallPtr call;
    bool is_stream = false;
    bool reading = false;
    // One for each request taken and not yet answered, in order.
    std::deque<std::optional<Outcome>> outcomes;
    // Read, and waiting for room.
    std::optional<Payload> held;
    // Once set, nothing more is taken. It is sent after the last receipt.
    std::optional<Ending> ending;
  };
  using SessionPtr = std::shared_ptr<Session>;
  struct Taken {
    SessionPtr session;
    // Within the session's `outcomes`.
    std::optional<Outcome>* outcome;
    size_t weight;
    Instant at;
  };

  void ReadNext(const SessionPtr& session);
  void OnRequest(const SessionPtr& session, const std::optional<Bytes>& bytes);
  void Refuse(const SessionPtr& session, grpc::StatusCode code, const std::string& cause);
  bool HasRoomFor(const Payload& request) const;
  void Take(const SessionPtr& session, Payload request);
  void TakeHeld();
  void Answer(const SessionPtr& session);

  CompletionThread& thread_;
  uint64_t bytes_max_;
  Events events_;
  Ticket next_ticket_ = 1;
  std::unordered_map<Ticket, Taken> taken_;
  std::list<SessionPtr> waiting_;
  int streams_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<int64_t> refused_ = 0;
};

}  // namespace bowhead
