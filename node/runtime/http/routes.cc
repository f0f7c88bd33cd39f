#include "node/runtime/http/routes.h"

#include <future>
#include <utility>

#include "bowhead/v1/ledger.pb.h"
#include "inspect/svg.h"
#include "node/runtime/http/page.h"
#include "node/runtime/status_json.h"

namespace bowhead {
namespace {

constexpr uint64_t kRoundsDrawn = 20;

// Throws Error if the core does not answer.
template <typename Value, typename Ask>
Value Await(Ask ask) {
  const auto promise = std::make_shared<std::promise<Value>>();
  std::future<Value> future = promise->get_future();
  ask([promise](Value value) { promise->set_value(std::move(value)); });
  if (future.wait_for(kCoreAnswerTimeMax) != std::future_status::ready) {
    throw Error("the core loop has not answered for {} s", kCoreAnswerTimeMax.count());
  }
  return future.get();
}

HttpResponse Probe(const std::optional<std::string>& failure) {
  return {.status = failure ? 503U : 200U, .body = failure.value_or("ok") + "\n"};
}

}  // namespace

HttpResponse AnswerHttp(Observer& observer, const Metrics& metrics, std::string_view path) try {
  const auto status = [&] {
    return Await<NodeStatus>([&](auto then) { observer.GetStatus(std::move(then)); });
  };
  if (path == "/") return {.content_type = "text/html; charset=utf-8", .body = kPageHtml};
  if (path == "/page.js") return {.content_type = "text/javascript", .body = kPageScript};
  if (path == "/healthz") return Probe(status().trouble);
  if (path == "/readyz") return Probe(status().Unreadiness());
  if (path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics.Render(status())};
  }
  if (path == "/status.json") {
    return {.content_type = "application/json", .body = StatusJson(status().ToProto()) + "\n"};
  }
  if (path == "/dag.svg") {
    const auto window =
        Await<Window>([&](auto then) { observer.GetWindow(kRoundsDrawn, 0, std::move(then)); });
    return {.content_type = "image/svg+xml", .body = ToSvg(window)};
  }
  return {.status = 404, .body = "not found; try /, /metrics, /healthz or /readyz\n"};
} catch (const std::exception& error) {
  return Probe(error.what());
}

}  // namespace bowhead
