#pragma once

#include <array>
#include <atomic>
#include <functional>

#include "consensus/message.h"
#include "network/completion_thread.h"
#include "network/hello.h"
#include "network/log.h"
#include "network/server_call.h"
#include "network/work_shares.h"
#include "network/workers.h"

namespace bowhead {

// A message that has passed Decode and CheckSignatures.
struct Envelope {
  ValidatorId from;
  Message message;
  Lane lane = Lane::kLive;
  // What it counts against limits::kInboundBytesPerLaneMax until it is consumed.
  size_t weight = 0;
};

// Reads and checks what the peers send: one stream for each peer and lane, and one message of a
// stream at a time. It stops reading from a peer that is ahead of the consumer or over its share of
// work. Use it only on the completion thread, unless a method says otherwise.
class Inbound {
 public:
  static constexpr size_t kMessagesPerLaneMax = 256;

  struct Counts {
    std::atomic<int64_t> bytes = 0;
    std::atomic<int64_t> invalid = 0;
    std::atomic<int64_t> throttles = 0;
  };

  Inbound(CompletionThread& thread, const Chain& chain, ValidatorId self,
          std::function<void(Envelope)> deliver);

  // Replaces the peer's earlier stream on that lane. Returns false, and leaves the call alone, if
  // another process has a stream open as that peer.
  bool Attach(ValidatorId peer, Lane lane, const std::string& process, const ServerCallPtr& call);
  // No read is started while a peer is not allowed, as it is at first.
  void Allow(ValidatorId peer, bool allowed);
  WorkShares& shares() { return shares_; }

  // From any thread.
  void Consumed(const Envelope& envelope);
  const Counts& counts(ValidatorId peer) const { return peers_[peer.value].counts; }
  // Not from the completion thread.
  void Stop();

 private:
  struct Stream {
    ServerCallPtr call;
    bool reading = false;
    // A message is being checked, or a pause is running.
    bool held = false;
    std::atomic<size_t> unconsumed = 0;
  };
  struct Peer {
    std::string process;
    bool allowed = false;
    std::array<Stream, kLanes.size()> streams;
    Counts counts;
  };

  Stream& StreamOf(ValidatorId peer, Lane lane);
  void ReadNext(ValidatorId peer, Lane lane);
  void OnBytes(ValidatorId peer, Lane lane, const Bytes& bytes);
  std::optional<Message> Check(ValidatorId peer, Lane lane, const Bytes& bytes);
  void OnChecked(ValidatorId peer, Lane lane, size_t bytes, std::optional<Message> message);

  CompletionThread& thread_;
  const Chain& chain_;
  std::function<void(Envelope)> deliver_;
  std::vector<Peer> peers_;
  WorkShares shares_;
  LimitedLog log_;
  Workers live_checkers_;
  Workers bulk_checkers_;
};

}  // namespace bowhead
