#include "node/runtime/api/reflection.h"

#include <google/protobuf/descriptor.pb.h>

#include "bowhead/v1/admin.pb.h"
#include "bowhead/v1/ledger.pb.h"
#include "grpc/health.pb.h"
#include "grpc/reflection.pb.h"

namespace bowhead {
namespace {

using google::protobuf::FileDescriptor;
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

constexpr size_t kRequestBytesMax = 4096;

void AddWithImports(const FileDescriptor& file, Response& response) {
  google::protobuf::FileDescriptorProto proto;
  file.CopyTo(&proto);
  file.CopyJsonNameTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) AddWithImports(*file.dependency(i), response);
}

Response Answer(const Request& request) {
  Response response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  const auto& pool = *Request::descriptor()->file()->pool();
  if (request.has_list_services()) {
    for (const auto* type :
         {v1::Status::descriptor(), v1::ExportDagRequest::descriptor(),
          grpc::health::v1::HealthCheckRequest::descriptor(), Request::descriptor()}) {
      response.mutable_list_services_response()->add_service()->set_name(
          type->file()->service(0)->full_name());
    }
  } else if (const FileDescriptor* file =
                 request.has_file_by_filename()
                     ? pool.FindFileByName(request.file_by_filename())
                     : pool.FindFileContainingSymbol(request.file_containing_symbol())) {
    AddWithImports(*file, response);
  } else {
    response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    response.mutable_error_response()->set_error_message("no such file or symbol");
  }
  return response;
}

}  // namespace

void ServeReflection(const ServerCallPtr& call) {
  call->Read([call](const std::optional<Bytes>& bytes) {
    if (!bytes) return call->Finish(grpc::OK, "");
    Request request;
    if (bytes->size() > kRequestBytesMax || !request.ParseFromString(std::string(bytes->view()))) {
      return call->Finish(grpc::INVALID_ARGUMENT, "expected a short " + request.GetTypeName());
    }
    call->Queue({Bytes(Answer(request).SerializeAsString())});
    call->Flush([call] { ServeReflection(call); });
  });
}

}  // namespace bowhead
