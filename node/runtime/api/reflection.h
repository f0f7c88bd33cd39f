#pragma once

#include "network/server_call.h"

namespace bowhead {

// The standard reflection service, whose versions v1 and v1alpha are the same on the wire.
void ServeReflection(const ServerCallPtr& call);

}  // namespace bowhead
