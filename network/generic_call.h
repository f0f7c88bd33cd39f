#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include <deque>

#include "network/completion_thread.h"
#include "network/server_call.h"

namespace bowhead {

// A ServerCall on gRPC's generic service. It keeps gRPC's rule of one write at a time.
class GenericCall final : public ServerCall, public std::enable_shared_from_this<GenericCall> {
 public:
  explicit GenericCall(CompletionThread& thread) : thread_(thread) {}

  // Waits for a client's call. Neither callback runs if the server shuts down first.
  void Await(grpc::AsyncGenericService& service, std::function<void()> started,
             std::function<void()> ended);

  const std::string& method() const override { return method_; }
  std::string Header(const std::string& key) const override;
  std::string Certificate() const override;
  bool open() const override { return rpc_ != nullptr && !status_; }
  void Read(std::function<void(std::optional<Bytes>)> then) override;
  void Queue(Rope message) override;
  size_t queued() const override { return queue_.size(); }
  void Flush(std::function<void()> then) override;
  void Finish(grpc::StatusCode code, const std::string& message) override;
  void Cancel() override;
  void OnEnd(std::function<void()> then) override { on_end_ = std::move(then); }

 private:
  // Shared with the operations under way. A server cannot shut down while one exists.
  struct Rpc {
    grpc::GenericServerContext context;
    grpc::GenericServerAsyncReaderWriter stream{&context};
    grpc::ByteBuffer incoming;
  };

  void WriteNext();
  void End();

  CompletionThread& thread_;
  std::shared_ptr<Rpc> rpc_ = std::make_shared<Rpc>();
  std::string method_;
  std::deque<Rope> queue_;
  std::optional<grpc::Status> status_;
  int tags_back_ = 0;
  bool writing_ = false;
  bool headers_sent_ = false;
  std::function<void()> on_flushed_;
  std::function<void()> on_end_;
};

}  // namespace bowhead
