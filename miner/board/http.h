#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace grite::board {

struct HttpRequest {
  std::string method;
  std::string target;
  /// Empty unless there is exactly one Host header.
  std::string host;
  /// The handler may put it off.
  bool may_wait = true;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  /// Its Content-Security-Policy.
  std::string policy = "default-src 'none'";
};

/// Several threads call it at once, and it must not throw. If it returns nothing, it is asked again after the
/// next `wake`, and for the last time after 20 seconds.
using HttpHandler = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

/// Answers one request a connection, on 127.0.0.1. No response may be cached, framed or sniffed. A client has
/// 8 KiB and 10 seconds for its request and 30 seconds to take the response, and none delays another: past
/// 128 connections, the oldest is closed.
class HttpServer {
 public:
  /// Listens from now on; with port 0, on a free one. Throws Error (environment).
  HttpServer(std::uint16_t port, HttpHandler handler);
  ~HttpServer();

  std::uint16_t port() const;
  /// Until `stop`, SIGINT or SIGTERM. The handler is not called afterwards.
  void run();

  // Any thread may call these.
  void wake();
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace grite::board
