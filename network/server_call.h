#pragma once

#include <grpcpp/support/status_code_enum.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/bytes.h"

namespace bowhead {

// One call that an RpcServer has taken, of any shape. Use it only on the completion thread. It may
// be kept after the call has ended; then it does nothing, and runs no more callbacks.
class ServerCall {
 public:
  virtual ~ServerCall() = default;

  // As in "/bowhead.v1.Ledger/Submit".
  virtual const std::string& method() const = 0;
  // Empty if absent.
  virtual std::string Header(const std::string& key) const = 0;
  // In PEM. Empty without TLS.
  virtual std::string Certificate() const = 0;
  // Neither finished nor ended.
  virtual bool open() const = 0;

  // One read at a time. It gives nothing once the client has sent its last message.
  virtual void Read(std::function<void(std::optional<Bytes>)> then) = 0;

  // Nothing is sent before Flush or Finish, so that small messages share a packet.
  virtual void Queue(Rope message) = 0;
  virtual size_t queued() const = 0;
  // `then` runs when gRPC has taken all that is queued. It replaces any earlier one.
  virtual void Flush(std::function<void()> then) = 0;
  // Follows the queued messages.
  virtual void Finish(grpc::StatusCode code, const std::string& message) = 0;
  // Does not wait for the client to read.
  virtual void Cancel() = 0;

  // `then` runs once, however the call ends.
  virtual void OnEnd(std::function<void()> then) = 0;

  // Ends a unary call.
  void Reply(std::string message) {
    Queue({Bytes(std::move(message))});
    Finish(grpc::OK, "");
  }
};
using ServerCallPtr = std::shared_ptr<ServerCall>;

}  // namespace bowhead
