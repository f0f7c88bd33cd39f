#include "client/client.h"

#include <google/protobuf/message_lite.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <future>

#include "bowhead/v1/ledger.pb.h"
#include "config/address.h"
#include "config/units.h"
#include "network/completion_thread.h"
#include "network/rpc.h"

namespace bowhead {
namespace {

using Kind = CallError::Kind;

CallError Explain(const grpc::Status& status, const std::string& address, bool tls) {
  std::string cause = status.error_message();
  switch (status.error_code()) {
    case grpc::StatusCode::INVALID_ARGUMENT:
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return {Kind::kRefused, fmt::format("{} refused the request: {}", address, cause)};
    case grpc::StatusCode::OUT_OF_RANGE:
      return {Kind::kPruned, fmt::format("{}: {}", address, cause)};
    case grpc::StatusCode::UNIMPLEMENTED:
      return {Kind::kUnknown,
              fmt::format("{} does not serve this call; give a validator's client port", address)};
    case grpc::StatusCode::UNAVAILABLE:
      // gRPC wraps the cause of a failed connection in layers that say nothing more.
      if (cause.starts_with("failed to connect")) cause.erase(0, cause.rfind(':') + 2);
      return {Kind::kUnknown,
              fmt::format(
                  "cannot reach {} ({}); check that the validator runs, that this is its "
                  "client port, and {}",
                  address, cause,
                  tls ? "that these TLS credentials were made for it" : "whether it needs --tls")};
    default:
      return {Kind::kUnknown, fmt::format("the call to {} failed: {}", address, cause)};
  }
}

// Runs `start` with a handler, and waits for the value that the handler gets.
template <typename T, typename Start>
T Await(const std::string& address, std::optional<Duration> patience, Start start) {
  const auto promise = std::make_shared<std::promise<T>>();
  std::future<T> future = promise->get_future();
  start([promise](T value) { promise->set_value(std::move(value)); });
  if (patience && future.wait_for(*patience) == std::future_status::timeout) {
    throw CallError(Kind::kUnknown,
                    fmt::format("{} gave no answer in {}; check that the validator runs and "
                                "that enough of its peers do",
                                address, FormatDuration(*patience)));
  }
  return future.get();
}

}  // namespace

CompletionThread& ClientThread() {
  static const std::unique_ptr<CompletionThread> thread = [] {
    PrepareGrpc();
    return std::make_unique<CompletionThread>();
  }();
  return *thread;
}

void RunOnClientThread(const std::function<void()>& task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(task);
  std::future<void> done = packaged->get_future();
  ClientThread().Post([packaged] { (*packaged)(); });
  done.get();
}

struct Call::State {
  std::string address;
  bool tls = false;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  grpc::ByteBuffer reply;
  grpc::Status status;
};

Call::~Call() {
  if (state_) state_->context.TryCancel();
}

void Call::Write(const Bytes& request, bool last, std::function<void(bool)> done) {
  grpc::WriteOptions options;
  if (last) options.set_last_message();
  state_->stream->Write(
      ToBuffer(Rope{request}), options,
      ClientThread().Then([state = state_, done = std::move(done)](bool ok) { done(ok); }));
}

void Call::Read(std::function<void(std::optional<Bytes>)> done) {
  const auto on_read = [state = state_, done = std::move(done)](bool ok) {
    if (ok) return done(ToBytes(state->reply));
    state->stream->Finish(&state->status,
                          ClientThread().Then([state, done](bool) { done(std::nullopt); }));
  };
  state_->stream->Read(&state_->reply, ClientThread().Then(on_read));
}

std::optional<CallError> Call::failure() const {
  if (state_->status.ok()) return std::nullopt;
  return Explain(state_->status, state_->address, state_->tls);
}

bool Call::Send(const Message& request, bool last, Duration patience) {
  return Await<bool>(state_->address, patience, [&](auto done) {
    Write(Bytes(request.SerializeAsString()), last, std::move(done));
  });
}

bool Call::Receive(Message& reply, std::optional<Duration> patience) {
  const auto bytes = Await<std::optional<Bytes>>(state_->address, patience,
                                                 [&](auto done) { Read(std::move(done)); });
  if (!bytes) {
    if (const auto error = failure()) throw CallError(*error);
    return false;
  }
  if (!reply.ParseFromArray(bytes->view().data(), bytes->size())) {
    throw CallError(Kind::kUnknown, state_->address + " sent a reply that is not a validator's");
  }
  return true;
}

Client::Client(std::string_view address, const std::optional<TlsCredentials>& tls)
    : address_(ParseAddress(address).ToString()), tls_(tls.has_value()) {
  ClientThread();  // It prepares gRPC.
  const auto credentials =
      tls ? grpc::SslCredentials({tls->authority, tls->private_key, tls->certificate})
          : grpc::InsecureChannelCredentials();
  channel_ = grpc::CreateCustomChannel("dns:///" + address_, credentials, SafeChannelArguments());
}

Call Client::Open(std::string_view method) const {
  auto state = std::make_shared<Call::State>();
  state->address = address_;
  state->tls = tls_;
  // The headers leave with the first request, so starting the call completes no operation.
  state->context.set_initial_metadata_corked(true);
  state->stream = grpc::GenericStub(channel_).PrepareCall(&state->context, std::string(method),
                                                          ClientThread().queue());
  state->stream->StartCall(nullptr);
  return Call(std::move(state));
}

Call Client::Open(std::string_view method, const Message& request) const {
  Call call = Open(method);
  call.Write(Bytes(request.SerializeAsString()), /*last=*/true, [](bool) {});
  return call;
}

v1::Status Client::GetStatus() const { return Ask<v1::Status>(kGetStatus, v1::GetStatusRequest()); }

}  // namespace bowhead
