#include "node/runtime/api/consumers.h"

#include <algorithm>
#include <utility>

#include "bowhead/v1/ledger.pb.h"
#include "network/log.h"
#include "node/runtime/api/request.h"

namespace bowhead {
namespace {

std::function<void()> Refusal(const ServerCallPtr& call, grpc::StatusCode code, std::string cause) {
  return [call, code, cause = std::move(cause)] { call->Finish(code, cause); };
}

std::optional<CommitIndex> AcknowledgedBy(const Store& store, const std::string& name) {
  const std::vector<Consumer> consumers = store.consumers();
  const auto found = std::ranges::find(consumers, name, &Consumer::name);
  return found == consumers.end() ? std::nullopt : std::optional(found->acknowledged);
}

// Before a request's text waits in a queue. The store checks the rest.
bool AcceptName(ServerCall& call, const std::string& name) {
  if (name.size() <= limits::kConsumerNameBytesMax) return true;
  call.Finish(grpc::INVALID_ARGUMENT, fmt::format("a consumer's name has at most {} bytes, not {}",
                                                  limits::kConsumerNameBytesMax, name.size()));
  return false;
}

}  // namespace

void Consumers::Subscribe(const ServerCallPtr& call) {
  ReadRequest<v1::SubscribeRequest>(call, [this, call](const v1::SubscribeRequest& request) {
    if (request.from_index() > limits::kOrdinalMax) {
      return call->Finish(grpc::INVALID_ARGUMENT,
                          fmt::format("from_index is over {}", limits::kOrdinalMax));
    }
    std::optional<CommitIndex> asked;
    if (request.from_index() > 0) asked = CommitIndex(static_cast<int64_t>(request.from_index()));
    if (request.consumer().empty()) return subscriptions_.Serve(call, asked, "");
    if (!AcceptName(*call, request.consumer()) || !subscriptions_.HasRoomFor(*call)) return;

    Change(call, [this, call, asked, name = request.consumer()](Store& store) -> Sequel {
      const CommitIndex first_held = store.extent().first_commit;
      const std::optional<CommitIndex> acknowledged = AcknowledgedBy(store, name);
      const CommitIndex from = asked.value_or(acknowledged ? *acknowledged + 1 : first_held);
      const bool dropped = acknowledged && *acknowledged + 1 < first_held;
      if (from < first_held) {
        return Refusal(
            call, grpc::OUT_OF_RANGE,
            (dropped ? "the consumer was dropped: " : "") + PrunedMessage(from, first_held));
      }
      if (!acknowledged || dropped) store.Acknowledge(name, from - 1);
      return [this, call, from, name] { subscriptions_.Serve(call, from, name); };
    });
  });
}

void Consumers::Acknowledge(const ServerCallPtr& call) {
  ReadRequest<v1::AcknowledgeRequest>(call, [this, call](const v1::AcknowledgeRequest& request) {
    if (!AcceptName(*call, request.consumer())) return;
    // An acknowledgement is never taken back, so a wrong one would lose commits.
    if (const CommitIndex newest = subscriptions_.newest();
        std::cmp_greater(request.index(), newest.value)) {
      return call->Finish(grpc::INVALID_ARGUMENT,
                          fmt::format("commit {} is past this validator's newest, {}",
                                      request.index(), newest.value));
    }
    const CommitIndex index(static_cast<int64_t>(request.index()));
    Change(call, [call, index, name = request.consumer()](Store& store) -> Sequel {
      store.Acknowledge(name, index);
      const CommitIndex next = *AcknowledgedBy(store, name) + 1;
      if (const CommitIndex first_held = store.extent().first_commit; next < first_held) {
        return Refusal(call, grpc::OUT_OF_RANGE,
                       "the consumer was dropped: " + PrunedMessage(next, first_held));
      }
      return [call] { call->Reply(""); };
    });
  });
}

void Consumers::Remove(const ServerCallPtr& call) {
  ReadRequest<v1::RemoveConsumerRequest>(call, [this, call](const auto& request) {
    if (!AcceptName(*call, request.consumer())) return;
    Change(call, [call, name = request.consumer()](Store& store) -> Sequel {
      if (store.RemoveConsumer(name)) return [call] { call->Reply(""); };
      return Refusal(call, grpc::NOT_FOUND,
                     fmt::format("there is no consumer \"{}\"", ForLog(name)));
    });
  });
}

void Consumers::Change(const ServerCallPtr& call, std::function<Sequel(Store&)> change) {
  const bool queued = disk_.Run([this, call, change = std::move(change)](Store& store) {
    try {
      thread_.Post(change(store));
    } catch (const InvalidInput& error) {
      thread_.Post(Refusal(call, grpc::INVALID_ARGUMENT, error.what()));
    }
  });
  if (!queued) {
    call->Finish(grpc::RESOURCE_EXHAUSTED, "too many changes to consumers wait; try again later");
  }
}

}  // namespace bowhead
