#include "node/runtime/api/health.h"

#include <utility>

#include "grpc/health.pb.h"
#include "network/log.h"
#include "node/runtime/api/request.h"

namespace bowhead {
namespace {

using Request = grpc::health::v1::HealthCheckRequest;
using Response = grpc::health::v1::HealthCheckResponse;

constexpr Duration kPollPeriod = std::chrono::milliseconds(250);
constexpr std::string_view kLedger = "bowhead.v1.Ledger";

bool IsKnown(const std::string& service) {
  return service.empty() || service == kLedger || service == "bowhead.v1.Admin";
}

std::string ResponseFor(const std::string& service, const NodeStatus& status) {
  const bool serving = service == kLedger ? !status.Unreadiness() : !status.trouble;
  Response response;
  response.set_status(serving ? Response::SERVING : Response::NOT_SERVING);
  if (!IsKnown(service)) response.set_status(Response::SERVICE_UNKNOWN);
  return response.SerializeAsString();
}

}  // namespace

void Health::Check(const ServerCallPtr& call) {
  ReadRequest<Request>(call, [this, call](const Request& request) {
    if (!IsKnown(request.service())) return call->Finish(grpc::NOT_FOUND, "unknown service");
    observer_.GetStatus([this, call, service = request.service()](const NodeStatus& status) {
      thread_.Post([call, response = ResponseFor(service, status)] { call->Reply(response); });
    });
  });
}

void Health::Watch(const ServerCallPtr& call) {
  ReadRequest<Request>(call, [this, call](const Request& request) {
    watchers_[call] = {.service = ForLog(request.service())};
    call->OnEnd([this, call] { watchers_.erase(call); });
    if (!polling_) Poll();
  });
}

void Health::Poll() {
  polling_ = !watchers_.empty();
  if (!polling_) return;
  observer_.GetStatus([this](NodeStatus status) {
    thread_.Post([this, status = std::move(status)] {
      for (auto& [call, watcher] : watchers_) {
        const std::string response = ResponseFor(watcher.service, status);
        if (response == watcher.last_sent || call->queued() > 0) continue;
        watcher.last_sent = response;
        call->Queue({Bytes(response)});
        call->Flush(nullptr);
      }
      thread_.After(kPollPeriod, [this] { Poll(); });
    });
  });
}

}  // namespace bowhead
