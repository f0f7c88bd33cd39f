#pragma once

#include <grpcpp/support/status_code_enum.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "base/bytes.h"
#include "network/completion_thread.h"
#include "network/hello.h"
#include "network/pinning.h"

namespace bowhead {

// One lane to one peer. It dials until it is stopped, and drops rather than waits: everything while
// it is down, and its oldest messages past limits::kOutboundBytesPerLaneMax. Use it only on the
// completion thread, apart from the const methods.
class Outbound {
 public:
  static constexpr size_t kMessagesMax = 4096;

  struct Events {
    std::function<void()> up;
    // A stream has ended, or an attempt has failed.
    std::function<void(grpc::StatusCode, const std::string& cause)> down;
    // has_room() has become true.
    std::function<void()> room;
  };

  Outbound(CompletionThread& thread, const Pinning& pinning, const Hello& hello, ValidatorId peer,
           std::string address, Lane lane, Events events);

  // Starts the lane, or cuts short its wait for the next attempt.
  void DialNow();
  void Send(const std::shared_ptr<const Rope>& message);
  void Stop();

  bool up() const { return up_; }
  // Up, with nothing waiting behind the message that is being written.
  bool has_room() const { return up_ && weight_ == 0; }
  int64_t sent_bytes() const { return sent_bytes_; }
  int64_t dropped() const { return dropped_; }

 private:
  struct Stream;

  void Dial();
  void AwaitAnswer(const std::shared_ptr<Stream>& stream);
  void Close(const std::shared_ptr<Stream>& stream);
  void WriteNext();
  std::shared_ptr<const Rope> Pop();

  CompletionThread& thread_;
  const Pinning& pinning_;
  const Hello& hello_;
  ValidatorId peer_;
  std::string address_;
  Lane lane_;
  Events events_;

  std::shared_ptr<Stream> stream_;
  int64_t attempts_ = 0;
  Duration backoff_{};
  bool stopped_ = false;
  std::deque<std::shared_ptr<const Rope>> queue_;
  std::atomic<bool> up_ = false;
  std::atomic<size_t> weight_ = 0;
  std::atomic<int64_t> sent_bytes_ = 0;
  std::atomic<int64_t> dropped_ = 0;
};

}  // namespace bowhead
