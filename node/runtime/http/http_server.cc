#include "node/runtime/http/http_server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <thread>
#include <utility>

namespace bowhead {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;

constexpr char kContentPolicy[] =
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'";

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::io_context& context, const HttpServer::Handler& handler)
      : handler_(handler), socket_(context), deadline_(context, HttpServer::kConnectionTimeMax) {}

  void Serve(int descriptor) {
    error_code failure;
    // The protocol matters only to calls that are not made here.
    if (socket_.assign(asio::ip::tcp::v6(), descriptor, failure)) {
      close(descriptor);
      return;
    }
    deadline_.async_wait([weak = weak_from_this()](error_code error) {
      if (const auto self = weak.lock()) error = self->socket_.close(error);
    });
    parser_.header_limit(HttpServer::kHeaderBytesMax);
    http::async_read_header(socket_, buffer_, parser_,
                            [self = shared_from_this()](error_code error, size_t) {
                              if (error != http::error::end_of_stream) self->Respond(error);
                            });
  }

 private:
  HttpResponse Answer(error_code error) const {
    if (error) return {.status = 400, .body = "bad request: " + error.message() + "\n"};
    const auto& request = parser_.get();
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      return {.status = 405, .body = "only GET and HEAD are served\n"};
    }
    const std::string_view target = request.target();
    return handler_(target.substr(0, target.find('?')));
  }

  void Respond(error_code error) {
    HttpResponse answer = Answer(error);
    response_.result(answer.status);
    response_.keep_alive(false);
    response_.set(http::field::content_type, answer.content_type);
    response_.set(http::field::allow, "GET, HEAD");
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", kContentPolicy);
    response_.set("X-Content-Type-Options", "nosniff");
    response_.content_length(answer.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(answer.body);
    http::async_write(socket_, response_, [self = shared_from_this()](error_code, size_t) {});
  }

  const HttpServer::Handler& handler_;
  asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type> socket_;
  asio::steady_timer deadline_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

struct HttpServer::State {
  State(Listener::Options options, Handler handler)
      : handler(std::move(handler)), listener(std::move(options)) {}

  Handler handler;
  asio::io_context context;
  // Asio opens its own descriptors with its first timer, which must not wait until none are left.
  asio::steady_timer keep_running{context, asio::steady_timer::time_point::max()};
  Listener listener;
  std::thread thread;
};

HttpServer::HttpServer(const std::string& address, int connections_max, Handler handler)
    : state_(std::make_unique<State>(
          Listener::Options{
              .purpose = "HTTP", .address = address, .connections_max = connections_max},
          std::move(handler))) {}

HttpServer::~HttpServer() { Stop(); }

void HttpServer::Start() {
  State& state = *state_;
  state.keep_running.async_wait([](error_code) {});
  state.thread = std::thread([&state] {
    pthread_setname_np(pthread_self(), "http");
    state.context.run();
  });
  state.listener.Start([&state](int descriptor) {
    asio::post(state.context, [&state, descriptor] {
      std::make_shared<Connection>(state.context, state.handler)->Serve(descriptor);
    });
  });
}

void HttpServer::Stop() {
  state_->listener.Stop();
  state_->context.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

}  // namespace bowhead
