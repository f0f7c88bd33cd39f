// Calls to a validator's client port, by method name.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "base/types.h"
#include "config/node_config.h"

namespace google::protobuf {
class MessageLite;
}
namespace grpc {
class Channel;
}

namespace bowhead {

namespace v1 {
class Status;
}
class CompletionThread;

inline constexpr std::string_view kSubmit = "/bowhead.v1.Ledger/Submit";
inline constexpr std::string_view kSubmitStream = "/bowhead.v1.Ledger/SubmitStream";
inline constexpr std::string_view kSubscribe = "/bowhead.v1.Ledger/Subscribe";
inline constexpr std::string_view kAcknowledge = "/bowhead.v1.Ledger/Acknowledge";
inline constexpr std::string_view kRemoveConsumer = "/bowhead.v1.Ledger/RemoveConsumer";
inline constexpr std::string_view kGetStatus = "/bowhead.v1.Ledger/GetStatus";

// How long to wait for a reply that a node can give at once.
inline constexpr Duration kPatience = std::chrono::seconds(10);

// A call that failed. The message names the node, the cause and the remedy.
class CallError : public Error {
 public:
  enum class Kind {
    kRefused,  // Nothing of the request was taken.
    kPruned,   // The node no longer holds the commit.
    kUnknown,  // The request may or may not take effect.
  };

  CallError(Kind kind, const std::string& message) : Error("{}", message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// The one thread of this process that runs the handlers of all calls.
CompletionThread& ClientThread();
// Runs the task there, and waits for it.
void RunOnClientThread(const std::function<void()>& task);

// One call in progress, which is cancelled when this is destroyed. At most one write and one read
// may be outstanding, and the first write comes before the first read.
class Call {
 public:
  using Message = google::protobuf::MessageLite;

  Call(Call&&) noexcept = default;
  ~Call();

  // These block, and throw CallError. A node that is silent for `patience` has failed.
  // Send returns false if the call has ended; Receive then tells why, after the replies so far.
  bool Send(const Message& request, bool last, Duration patience = kPatience);
  // Returns false once the call has ended well.
  bool Receive(Message& reply, std::optional<Duration> patience = kPatience);

  // These return at once. `done` runs on ClientThread(), even after the call is destroyed.
  void Write(const Bytes& request, bool last, std::function<void(bool)> done);
  // Gives no reply once the call has ended.
  void Read(std::function<void(std::optional<Bytes>)> done);
  // Why the call ended, if it did not end well.
  std::optional<CallError> failure() const;

 private:
  friend class Client;
  struct State;

  explicit Call(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// A connection of its own to one node, made on first use and again after a failure.
class Client {
 public:
  using Message = Call::Message;

  // Throws UsageError unless the address is HOST:PORT.
  explicit Client(std::string_view address,
                  const std::optional<TlsCredentials>& tls = std::nullopt);

  const std::string& address() const { return address_; }

  // A call with a stream of requests.
  Call Open(std::string_view method) const;
  // A call with one request. It does not block. For a stream of replies:
  //   Call call = client.Open(kSubscribe, request);
  //   for (v1::CommitPiece piece; call.Receive(piece);) Use(piece);
  Call Open(std::string_view method, const Message& request) const;

  // A call with one request and one reply. Throws CallError.
  template <typename Reply>
  Reply Ask(std::string_view method, const Message& request, Duration patience = kPatience) const {
    Reply reply;
    if (!Open(method, request).Receive(reply, patience)) {
      throw CallError(CallError::Kind::kUnknown, address_ + " ended the call without a reply");
    }
    return reply;
  }
  v1::Status GetStatus() const;

 private:
  std::string address_;
  bool tls_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace bowhead
