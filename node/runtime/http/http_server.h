#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "network/listener.h"

namespace bowhead {

struct HttpResponse {
  unsigned status = 200;
  const char* content_type = "text/plain; charset=utf-8";
  std::string body;
};

// A read-only HTTP server with a thread of its own. A connection carries one request.
class HttpServer {
 public:
  static constexpr int kConnectionsMax = 64;
  static constexpr unsigned kHeaderBytesMax = 16384;
  static constexpr std::chrono::seconds kConnectionTimeMax{10};

  // Gets the path of a GET or HEAD request, without its query.
  using Handler = std::function<HttpResponse(std::string_view path)>;

  // Takes the port, or throws Error.
  HttpServer(const std::string& address, int connections_max, Handler handler);
  ~HttpServer();

  void Start();
  void Stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bowhead
