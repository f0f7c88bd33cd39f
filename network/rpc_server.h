#pragma once

#include <functional>
#include <memory>

#include "config/node_config.h"
#include "network/completion_thread.h"
#include "network/listener.h"
#include "network/server_call.h"

namespace grpc {
class ServerCredentials;
}

namespace bowhead {

// A gRPC server behind a Listener. All its calls, whatever their method, go to one handler on the
// completion thread. Stop it before that thread, and destroy it after.
class RpcServer {
 public:
  struct Options {
    Listener::Options listener;
    std::shared_ptr<grpc::ServerCredentials> credentials;
    // Further calls get RESOURCE_EXHAUSTED.
    int calls_max = 0;
    int calls_per_connection_max = 0;
    size_t message_bytes_max = 0;
    // Past this many bytes in its buffers, gRPC cancels calls. With 0, it never does.
    size_t buffer_bytes_max = 0;
    std::chrono::milliseconds keepalive_time{};
    std::chrono::milliseconds keepalive_timeout{};
  };

  // Takes the port, or throws Error.
  RpcServer(CompletionThread& thread, Options options);
  ~RpcServer();

  void Start(std::function<void(const ServerCallPtr&)> handler);
  // Ends every call with UNAVAILABLE. Not from the completion thread.
  void Stop();

  const Listener& listener() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Plaintext, or TLS that requires a certificate issued by the authority.
std::shared_ptr<grpc::ServerCredentials> ClientPortCredentials(
    const std::optional<TlsCredentials>& tls);

}  // namespace bowhead
