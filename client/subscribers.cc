#include "client/subscribers.h"

#include <optional>

#include "bowhead/v1/ledger.pb.h"

namespace bowhead {

// Once it has started, it is touched only on ClientThread().
struct Subscribers::Reader : std::enable_shared_from_this<Reader> {
  void Read() {
    call->Read([self = shared_from_this()](const std::optional<Bytes>& reply) {
      if (self->call) self->Take(reply);
    });
  }

  void Take(const std::optional<Bytes>& reply) {
    failed = !reply || !piece.ParseFromArray(reply->view().data(), reply->size());
    if (!failed) transactions += piece.transactions_size();
    if (failed || (piece.last() && piece.index() == index_last)) return call.reset();
    Read();
  }

  std::optional<Call> call;
  std::optional<uint64_t> index_last;
  v1::CommitPiece piece;
  int64_t transactions = 0;
  bool failed = false;
};

Subscribers::Subscribers(const std::vector<Client>& clients, Range range) {
  for (const Client& client : clients) {
    const uint64_t index = client.GetStatus().commit_index();
    Reader& reader = *readers_.emplace_back(std::make_shared<Reader>());
    v1::SubscribeRequest request;
    if (range == Range::kLive) request.set_from_index(index + 1);
    if (range == Range::kHeld) reader.index_last = index;
    reader.call.emplace(client.Open(kSubscribe, request));
  }
  RunOnClientThread([&] {
    for (const auto& reader : readers_) reader->Read();
  });
}

Subscribers::~Subscribers() {
  RunOnClientThread([&] {
    for (const auto& reader : readers_) reader->call.reset();
  });
}

Subscribers::Progress Subscribers::progress() const {
  Progress progress;
  RunOnClientThread([&] {
    for (const auto& reader : readers_) {
      progress.transactions += reader->transactions;
      progress.reading += reader->call.has_value();
      progress.failed += reader->failed;
    }
  });
  return progress;
}

}  // namespace bowhead
