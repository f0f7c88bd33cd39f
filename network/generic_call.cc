#include "network/generic_call.h"

#include <grpc/grpc_security_constants.h>

#include <utility>

#include "network/rpc.h"

namespace bowhead {

void GenericCall::Await(grpc::AsyncGenericService& service, std::function<void()> started,
                        std::function<void()> ended) {
  // The two tags may come back in either order, and the later one ends the call.
  const auto tag_back = [self = shared_from_this(), ended = std::move(ended)] {
    if (++self->tags_back_ < 2) return;
    self->End();
    ended();
  };
  void* done = thread_.Then([tag_back](bool) { tag_back(); });
  void* begun = thread_.Then([this, done, tag_back, started = std::move(started)](bool ok) {
    if (!ok) return thread_.Discard(done);
    method_ = rpc_->context.method();
    started();
    tag_back();
  });
  rpc_->context.AsyncNotifyWhenDone(done);
  service.RequestCall(&rpc_->context, &rpc_->stream, thread_.queue(), thread_.queue(), begun);
}

std::string GenericCall::Header(const std::string& key) const {
  if (!rpc_) return "";
  const auto& headers = rpc_->context.client_metadata();
  const auto found = headers.find(key);
  return found == headers.end() ? "" : std::string(found->second.begin(), found->second.end());
}

std::string GenericCall::Certificate() const {
  if (!rpc_) return "";
  const auto values =
      rpc_->context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  return values.empty() ? "" : std::string(values.front().begin(), values.front().end());
}

void GenericCall::Read(std::function<void(std::optional<Bytes>)> then) {
  if (!open()) return;
  rpc_->stream.Read(&rpc_->incoming, thread_.Then([self = shared_from_this(), rpc = rpc_,
                                                   then = std::move(then)](bool ok) {
    if (!self->open()) return;
    if (!ok) return then(std::nullopt);
    Bytes message = ToBytes(rpc->incoming);
    rpc->incoming.Clear();
    then(std::move(message));
  }));
}

void GenericCall::Queue(Rope message) {
  if (open()) queue_.push_back(std::move(message));
}

void GenericCall::Flush(std::function<void()> then) {
  if (!open()) return;
  on_flushed_ = std::move(then);
  WriteNext();
}

void GenericCall::Finish(grpc::StatusCode code, const std::string& message) {
  if (!open()) return;
  status_.emplace(code, message);
  on_flushed_ = nullptr;
  WriteNext();
}

void GenericCall::Cancel() {
  if (rpc_) rpc_->context.TryCancel();
}

void GenericCall::WriteNext() {
  if (!rpc_ || writing_) return;
  if (queue_.empty() && !status_) {
    if (on_flushed_) std::exchange(on_flushed_, nullptr)();
    return;
  }
  writing_ = true;
  const bool last = status_ && queue_.size() <= (status_->ok() ? 1 : 0);
  void* tag = thread_.Then([self = shared_from_this(), rpc = rpc_, last](bool ok) {
    if (last) return;
    if (!ok) return self->Cancel();
    self->writing_ = false;
    self->WriteNext();
  });
  if (queue_.empty()) return rpc_->stream.Finish(*status_, tag);

  const grpc::ByteBuffer message = ToBuffer(queue_.front());
  queue_.pop_front();
  if (last) return rpc_->stream.WriteAndFinish(message, {}, *status_, tag);
  grpc::WriteOptions options;
  // A write that carries the headers never completes if it is held back.
  if (std::exchange(headers_sent_, true) && !queue_.empty()) options.set_buffer_hint();
  rpc_->stream.Write(message, options, tag);
}

void GenericCall::End() {
  rpc_ = nullptr;
  queue_.clear();
  on_flushed_ = nullptr;
  if (on_end_) std::exchange(on_end_, nullptr)();
}

}  // namespace bowhead
