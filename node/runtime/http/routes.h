#pragma once

#include "node/runtime/http/http_server.h"
#include "node/runtime/metrics.h"
#include "node/runtime/observer.h"

namespace bowhead {

// A core that has not answered by then makes the node unhealthy.
inline constexpr std::chrono::seconds kCoreAnswerTimeMax{2};

// The paths of docs/monitoring.md. It waits for the core.
HttpResponse AnswerHttp(Observer& observer, const Metrics& metrics, std::string_view path);

}  // namespace bowhead
