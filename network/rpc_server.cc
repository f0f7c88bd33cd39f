#include "network/rpc_server.h"

#include <grpc/grpc.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "network/generic_call.h"

namespace bowhead {
namespace {

constexpr int kCallsAwaited = 16;
constexpr int kHandshakeMillisecondsMax = 5000;
constexpr int kIdleMillisecondsMax = 10 * 60 * 1000;
constexpr std::chrono::milliseconds kStopGrace{100};

// A ServerBuilder gives a server only queues of its own, each of which would need a polling thread.
// This hook is the one moment at which a server can be told of another queue.
class QueueSharer final : public grpc::Server::GlobalCallbacks {
 public:
  static std::unique_ptr<grpc::Server> BuildAndStart(grpc::ServerBuilder& builder,
                                                     grpc::CompletionQueue* queue) {
    static std::once_flag once;
    std::call_once(once, [] { grpc::Server::SetGlobalCallbacks(new QueueSharer); });
    shared_ = queue;
    return builder.BuildAndStart();
  }

  void PreServerStart(grpc::Server* server) override {
    grpc_server_register_completion_queue(server->c_server(), shared_->cq(), nullptr);
  }
  void PreSynchronousRequest(grpc::ServerContext*) override {}
  void PostSynchronousRequest(grpc::ServerContext*) override {}

 private:
  static inline thread_local grpc::CompletionQueue* shared_ = nullptr;
};

void Configure(grpc::ServerBuilder& builder, const RpcServer::Options& options) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.message_bytes_max));
  // A compressed message would inflate with no cap.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  if (options.buffer_bytes_max > 0) {
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.buffer_bytes_max));
  }
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, int>>{
           {GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0},
           {GRPC_ARG_ENABLE_CHANNELZ, 0},
           {GRPC_ARG_MAX_CONCURRENT_STREAMS, options.calls_per_connection_max},
           {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMillisecondsMax},
           {GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMillisecondsMax},
           {GRPC_ARG_KEEPALIVE_TIME_MS, static_cast<int>(options.keepalive_time.count())},
           {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, static_cast<int>(options.keepalive_timeout.count())},
           {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
           {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
           // Never answer a client's keepalive with too_many_pings.
           {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0}}) {
    builder.AddChannelArgument(name, value);
  }
}

}  // namespace

class RpcServer::State {
 public:
  State(CompletionThread& thread, Options options)
      : thread_(thread), options_(std::move(options)), listener_(options_.listener) {}

  void Start(std::function<void(const ServerCallPtr&)> handler) {
    handler_ = std::move(handler);
    grpc::ServerBuilder builder;
    Configure(builder, options_);
    builder.RegisterAsyncGenericService(&service_);
    unused_queue_ = builder.AddCompletionQueue();
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        options_.credentials);
    server_ = QueueSharer::BuildAndStart(builder, thread_.queue());
    if (!server_) {
      throw Error("cannot serve {} on {}: check that the TLS key belongs to its certificate",
                  options_.listener.purpose, options_.listener.address);
    }
    for (int i = 0; i < kCallsAwaited; ++i) AwaitCall();
    listener_.Start([this](int socket) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{
          .listener_fd = listener_.descriptor(), .fd = socket};
      acceptor_->HandleNewConnection(&connection);
    });
  }

  void Stop() {
    listener_.Stop();
    if (!server_ || stopping_.exchange(true)) return;
    thread_.Post([this] {
      for (GenericCall* call : calls_) Dismiss(*call);
    });
    server_->Shutdown(std::chrono::system_clock::now() + kStopGrace);
    unused_queue_->Shutdown();
  }

  const Listener& listener() const { return listener_; }

 private:
  static void Dismiss(ServerCall& call) {
    call.Finish(grpc::UNAVAILABLE, "the validator is stopping");
  }

  void AwaitCall() {
    const auto call = std::make_shared<GenericCall>(thread_);
    call->Await(
        service_, [this, call] { Begin(call); }, [this, call] { calls_.erase(call.get()); });
  }

  void Begin(const std::shared_ptr<GenericCall>& call) {
    if (stopping_) return Dismiss(*call);
    AwaitCall();
    if (std::ssize(calls_) >= options_.calls_max) {
      return call->Finish(grpc::RESOURCE_EXHAUSTED,
                          fmt::format("the validator has {} calls open, which is its limit; "
                                      "try again later",
                                      calls_.size()));
    }
    calls_.insert(call.get());
    handler_(call);
  }

  CompletionThread& thread_;
  Options options_;
  Listener listener_;
  std::function<void(const ServerCallPtr&)> handler_;
  grpc::AsyncGenericService service_;
  // The builder insists on one.
  std::unique_ptr<grpc::ServerCompletionQueue> unused_queue_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
  std::unordered_set<GenericCall*> calls_;
  std::atomic<bool> stopping_ = false;
};

RpcServer::RpcServer(CompletionThread& thread, Options options)
    : state_(std::make_unique<State>(thread, std::move(options))) {}

RpcServer::~RpcServer() = default;

void RpcServer::Start(std::function<void(const ServerCallPtr&)> handler) {
  state_->Start(std::move(handler));
}

void RpcServer::Stop() { state_->Stop(); }

const Listener& RpcServer::listener() const { return state_->listener(); }

std::shared_ptr<grpc::ServerCredentials> ClientPortCredentials(
    const std::optional<TlsCredentials>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->authority;
  options.pem_key_cert_pairs.push_back({tls->private_key, tls->certificate});
  return grpc::SslServerCredentials(options);
}

}  // namespace bowhead
