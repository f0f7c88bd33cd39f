#pragma once

#include <utility>

#include "network/server_call.h"

namespace bowhead {

// Reads the call's next message as a Request, and passes it to `then`. A call that sends none, or
// a malformed one, is refused.
template <typename Request, typename Then>
void ReadRequest(const ServerCallPtr& call, Then then) {
  call->Read([call, then = std::move(then)](const std::optional<Bytes>& bytes) {
    Request request;
    if (!bytes || !request.ParseFromArray(bytes->view().data(), static_cast<int>(bytes->size()))) {
      return call->Finish(grpc::INVALID_ARGUMENT, "expected a " + request.GetTypeName());
    }
    then(request);
  });
}

}  // namespace bowhead
