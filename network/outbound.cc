#include "network/outbound.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "config/certificates.h"
#include "network/rpc.h"

namespace bowhead {
namespace {

constexpr Duration kBackoffMin = std::chrono::milliseconds(20);
constexpr Duration kBackoffMax = std::chrono::seconds(2);

// One limit then bounds both the bytes and the messages.
size_t WeightOf(const Rope& message) {
  return SizeOf(message) + limits::kOutboundBytesPerLaneMax / Outbound::kMessagesMax;
}

}  // namespace

struct Outbound::Stream {
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;
  grpc::ByteBuffer answer;
  grpc::Status status;
  bool writing = false;
};

Outbound::Outbound(CompletionThread& thread, const Pinning& pinning, const Hello& hello,
                   ValidatorId peer, std::string address, Lane lane, Events events)
    : thread_(thread),
      pinning_(pinning),
      hello_(hello),
      peer_(peer),
      address_(std::move(address)),
      lane_(lane),
      events_(std::move(events)) {}

void Outbound::DialNow() {
  backoff_ = kBackoffMin;
  if (!stream_) Dial();
}

void Outbound::Stop() {
  stopped_ = true;
  if (stream_) stream_->context.TryCancel();
}

void Outbound::Dial() {
  if (stopped_) return;
  ++attempts_;
  grpc::ChannelArguments arguments = SafeChannelArguments();
  arguments.SetSslTargetNameOverride(std::string(kPeerTlsName));
  arguments.SetMaxReceiveMessageSize(limits::kKiB);
  // A new channel has no back-off to wait out, and looks the name up afresh.
  grpc::GenericStub stub(
      grpc::CreateCustomChannel("dns:///" + address_, pinning_.ForDialling(peer_), arguments));
  stream_ = std::make_shared<Stream>();
  stream_->context.AddMetadata(Hello::kChainKey, hello_.chain);
  stream_->context.AddMetadata(Hello::kSummaryKey, hello_.summary);
  stream_->context.AddMetadata(Hello::kProcessKey, hello_.process);
  stream_->call = stub.PrepareCall(&stream_->context, MethodOf(lane_), thread_.queue());
  stream_->call->StartCall(thread_.Then(
      [this, stream = stream_](bool ok) { ok ? AwaitAnswer(stream) : Close(stream); }));
}

// The first answer accepts the stream. The second read ends when the stream does.
void Outbound::AwaitAnswer(const std::shared_ptr<Stream>& stream) {
  stream->call->Read(&stream->answer, thread_.Then([this, stream](bool ok) {
    if (ok && up_) stream->context.TryCancel();
    if (!ok || up_) return Close(stream);
    up_ = true;
    AwaitAnswer(stream);
    events_.up();
    events_.room();
  }));
}

void Outbound::Close(const std::shared_ptr<Stream>& stream) {
  up_ = false;
  while (!queue_.empty()) Pop();
  stream->call->Finish(&stream->status, thread_.Then([this, stream](bool) {
    stream_ = nullptr;
    if (stopped_) return;
    events_.down(stream->status.error_code(), stream->status.error_message());
    // Being accepted does not reset the back-off, or a peer could keep this node dialling.
    thread_.After(backoff_, [this, attempt = attempts_] {
      if (attempt == attempts_) Dial();
    });
    backoff_ = std::min(2 * backoff_, kBackoffMax);
  }));
}

void Outbound::Send(const std::shared_ptr<const Rope>& message) {
  if (!up_) return;
  queue_.push_back(message);
  weight_ += WeightOf(*message);
  while (weight_ > limits::kOutboundBytesPerLaneMax && queue_.size() > 1) {
    Pop();
    ++dropped_;
  }
  WriteNext();
}

void Outbound::WriteNext() {
  if (queue_.empty() || stream_->writing) return;
  const std::shared_ptr<const Rope> message = Pop();
  sent_bytes_ += static_cast<int64_t>(SizeOf(*message));
  stream_->writing = true;
  stream_->call->Write(ToBuffer(*message), thread_.Then([this, stream = stream_](bool ok) {
    // After a failure the pending read ends too, and closes the stream.
    if (!ok || stream != stream_) return;
    stream->writing = false;
    WriteNext();
  }));
  if (queue_.empty()) events_.room();
}

std::shared_ptr<const Rope> Outbound::Pop() {
  std::shared_ptr<const Rope> message = std::move(queue_.front());
  queue_.pop_front();
  weight_ -= WeightOf(*message);
  return message;
}

}  // namespace bowhead
