#include "node/runtime/api/client_port.h"

#include <utility>

#include "bowhead/v1/admin.pb.h"
#include "bowhead/v1/ledger.pb.h"
#include "consensus/codec.h"
#include "inspect/dag_file.h"
#include "node/runtime/api/reflection.h"
#include "node/runtime/api/request.h"

namespace bowhead {
namespace {

RpcServer::Options ServerOptions(const NodeConfig& config, int connections_max) {
  // No bound is set on gRPC's buffers. It would enforce one by ending calls with
  // RESOURCE_EXHAUSTED, which promises the client that nothing was taken.
  return {.listener = {.purpose = "clients",
                       .address = config.client_listen,
                       .connections_max = connections_max},
          .credentials = ClientPortCredentials(config.client_tls),
          .calls_max = limits::kClientCallsMax,
          .calls_per_connection_max = limits::kClientCallsMax / 4,
          .message_bytes_max = ClientPort::kMessageBytesMax,
          // A client that is busy elsewhere may not answer a ping for a long time.
          .keepalive_time = std::chrono::minutes(1),
          .keepalive_timeout = std::chrono::minutes(2)};
}

std::vector<Bytes> ToExportPieces(const Window& window) {
  const std::string json = ToJson(window);
  std::vector<Bytes> pieces;
  for (size_t offset = 0; offset < json.size(); offset += limits::kMiB) {
    v1::ExportDagPiece piece;
    piece.set_json(json.substr(offset, limits::kMiB));
    pieces.emplace_back(piece.SerializeAsString());
  }
  return pieces;
}

}  // namespace

ClientPort::ClientPort(Parts parts, const NodeConfig& config, int connections_max)
    : parts_(parts),
      health_(parts.thread, parts.observer),
      server_(parts.thread, ServerOptions(config, connections_max)) {
  using std::bind_front;
  methods_ = {
      {"/bowhead.v1.Ledger/Submit", bind_front(&Submissions::ServeUnary, &parts.submissions)},
      {"/bowhead.v1.Ledger/SubmitStream",
       bind_front(&Submissions::ServeStream, &parts.submissions)},
      {"/bowhead.v1.Ledger/Subscribe", bind_front(&Consumers::Subscribe, &parts.consumers)},
      {"/bowhead.v1.Ledger/Acknowledge", bind_front(&Consumers::Acknowledge, &parts.consumers)},
      {"/bowhead.v1.Ledger/RemoveConsumer", bind_front(&Consumers::Remove, &parts.consumers)},
      {"/bowhead.v1.Ledger/GetStatus", bind_front(&ClientPort::GetStatus, this)},
      {"/bowhead.v1.Admin/ExportDag", bind_front(&ClientPort::ExportDag, this)},
      {"/bowhead.v1.Admin/GetEvidence", bind_front(&ClientPort::GetEvidence, this)},
      {"/grpc.health.v1.Health/Check", bind_front(&Health::Check, &health_)},
      {"/grpc.health.v1.Health/Watch", bind_front(&Health::Watch, &health_)},
      {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", ServeReflection},
      {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", ServeReflection}};
}

void ClientPort::Start() {
  server_.Start([this](const ServerCallPtr& call) {
    const auto method = methods_.find(call->method());
    if (method == methods_.end()) return call->Finish(grpc::UNIMPLEMENTED, "unknown method");
    method->second(call);
  });
}

void ClientPort::Stop() {
  server_.Stop();
  exporter_.Stop();
}

void ClientPort::GetStatus(const ServerCallPtr& call) {
  ReadRequest<v1::GetStatusRequest>(call, [this, call](const auto&) {
    parts_.observer.GetStatus([this, call](NodeStatus status) {
      parts_.thread.Post([call, status = std::move(status)] {
        call->Reply(status.ToProto().SerializeAsString());
      });
    });
  });
}

void ClientPort::GetEvidence(const ServerCallPtr& call) {
  ReadRequest<v1::GetEvidenceRequest>(call, [this, call](const auto&) {
    parts_.observer.GetEvidence([this, call](std::vector<Evidence> all) {
      parts_.thread.Post([call, all = std::move(all)] {
        v1::GetEvidenceReply reply;
        for (const Evidence& evidence : all) ToProto(evidence, reply.add_evidence());
        call->Reply(reply.SerializeAsString());
      });
    });
  });
}

void ClientPort::ExportDag(const ServerCallPtr& call) {
  ReadRequest<v1::ExportDagRequest>(call, [this, call](const v1::ExportDagRequest& request) {
    if (exports_ >= kExportsMax) {
      return call->Finish(grpc::RESOURCE_EXHAUSTED, "other exports are running; try again later");
    }
    ++exports_;
    // A cancelled export counts until its work is done.
    const auto send = [this, call](const std::vector<Bytes>& pieces) {
      if (!call->open()) {
        --exports_;
        return;
      }
      call->OnEnd([this] { --exports_; });
      for (const Bytes& piece : pieces) call->Queue({piece});
      call->Finish(grpc::OK, "");
    };
    parts_.observer.GetWindow(request.rounds(), request.to_round(), [this, send](Window window) {
      exporter_.Post([this, send, window = std::move(window)] {
        parts_.thread.Post(std::bind_front(send, ToExportPieces(window)));
      });
    });
  });
}

}  // namespace bowhead
