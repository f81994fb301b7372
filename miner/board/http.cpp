#include "miner/board/http.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <csignal>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "grite/base/error.h"

namespace grite::board {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Tcp = asio::ip::tcp;
using Fault = boost::system::error_code;

constexpr std::uint32_t kHeaderLimit = 8 << 10;
constexpr std::size_t kMostConnections = 128;
constexpr std::size_t kWorkers = 2;
constexpr std::chrono::seconds kTimeToAsk{10};
constexpr std::chrono::seconds kLongestWait{20};
constexpr std::chrono::seconds kTimeToTake{30};
constexpr std::chrono::milliseconds kAfterFailedAccept{50};

/// All of it but the workers' calls of the handler belongs to the thread that runs `io`.
struct Service {
  HttpHandler handler;
  asio::io_context io{1};
  asio::thread_pool workers{kWorkers};
  std::uint64_t wakes = 0;
};

/// It lives as long as an operation on it is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Service& service, Tcp::socket socket)
      : service_(service), socket_(std::move(socket)), timer_(service.io) {}

  void start() {
    parser_.header_limit(kHeaderLimit);
    allow(kTimeToAsk);
    http::async_read_header(socket_, buffer_, parser_, [self = shared_from_this()](Fault fault, std::size_t) {
      self->on_header(fault);
    });
  }

  void wake() {
    if (stage_ == Stage::waiting) ask();
  }

  void close() {
    stage_ = Stage::closed;
    Fault ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value): it only repeats the fault.
    timer_.cancel();
  }

  bool is_closed() const { return stage_ == Stage::closed; }

 private:
  enum class Stage : std::uint8_t { busy, waiting, answered, closed };

  void allow(std::chrono::seconds time) {
    timer_.expires_after(time);
    timer_.async_wait([self = shared_from_this()](Fault cancelled) {
      // A wait that had already ended cannot be cancelled.
      if (!cancelled && self->timer_.expiry() <= std::chrono::steady_clock::now()) self->on_time_up();
    });
  }

  void on_time_up() {
    if (stage_ != Stage::waiting) return close();
    request_.may_wait = false;
    ask();
  }

  void on_header(Fault fault) {
    if (is_closed() || fault == http::error::end_of_stream) return close();
    drain();
    if (fault == http::error::header_limit) return send({431, "The request's header is over 8 KiB.\n"});
    if (fault) return send({400, "This is not an HTTP request.\n"});
    const auto& header = parser_.get();
    request_.method = std::string(header.method_string());
    request_.target = std::string(header.target());
    if (header.count(http::field::host) == 1) request_.host = std::string(header[http::field::host]);
    ask();
  }

  /// Closing a socket with unread input could cost the client its response. It also shows who has left.
  void drain() {
    socket_.async_read_some(asio::buffer(unwanted_), [self = shared_from_this()](Fault fault, std::size_t) {
      if (!fault) return self->drain();
      self->drained_ = true;
      if (self->stage_ != Stage::busy) self->close();
    });
  }

  void ask() {
    stage_ = Stage::busy;
    timer_.expires_at(std::chrono::steady_clock::time_point::max());
    asio::post(service_.workers, [self = shared_from_this(), wakes = service_.wakes]() mutable {
      Service& service = self->service_;
      auto response = service.handler(self->request_);
      asio::post(service.io, [self = std::move(self), wakes, response = std::move(response)]() mutable {
        self->on_answer(std::move(response), wakes);
      });
    });
  }

  void on_answer(std::optional<HttpResponse> response, std::uint64_t wakes_when_asked) {
    if (is_closed()) return;
    if (response) return send(*std::move(response));
    if (drained_ || !request_.may_wait) return close();
    if (wakes_when_asked != service_.wakes) return ask();
    stage_ = Stage::waiting;
    allow(kLongestWait);
  }

  void send(HttpResponse response) {
    response_.result(response.status);
    response_.keep_alive(false);
    response_.set("Content-Type", response.type);
    response_.set("Content-Security-Policy", response.policy + "; frame-ancestors 'none'");
    response_.set("Cache-Control", "no-store");
    response_.set("Referrer-Policy", "no-referrer");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set("Cross-Origin-Resource-Policy", "same-origin");
    response_.set("Allow", "GET, HEAD");
    response_.content_length(response.body.size());
    if (request_.method != "HEAD") response_.body() = std::move(response.body);
    allow(kTimeToTake);
    http::async_write(socket_, response_, [self = shared_from_this()](Fault fault, std::size_t) {
      if (fault || self->drained_ || self->is_closed()) return self->close();
      self->stage_ = Stage::answered;
      ::shutdown(self->socket_.native_handle(), SHUT_WR);
    });
  }

  Service& service_;
  Tcp::socket socket_;
  asio::steady_timer timer_;
  Stage stage_ = Stage::busy;
  bool drained_ = false;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  std::array<char, 4096> unwanted_{};
  HttpRequest request_;
  http::response<http::string_body> response_;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(std::uint16_t port, HttpHandler handler) : service_{std::move(handler)} {
    try {
      acceptor_ = Tcp::acceptor(service_.io, {asio::ip::address_v4::loopback(), port});
    } catch (const boost::system::system_error& error) {
      throw Error(Exit::environment,
                  error.code() == asio::error::address_in_use
                      ? fmt::format("port {} is in use", port)
                      : fmt::format("cannot listen on 127.0.0.1, port {}: {}", port, error.code().message()),
                  "give --port another, or leave it out and get a free one");
    }
  }

  std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

  void run() {
    signals_.async_wait([this](Fault, int) { stop(); });
    accept();
    service_.io.run();
    service_.workers.stop();
    service_.workers.join();
  }

  void stop() { service_.io.stop(); }

  void wake() {
    asio::post(service_.io, [this] {
      ++service_.wakes;
      for (const auto& each : connections_) each->wake();
    });
  }

 private:
  void accept() {
    acceptor_.async_accept([this](Fault fault, Tcp::socket socket) {
      std::erase_if(connections_, [](const auto& each) { return each->is_closed(); });
      if (fault) {
        pause_.expires_after(kAfterFailedAccept);
        return pause_.async_wait([this](Fault) { accept(); });
      }
      if (connections_.size() >= kMostConnections) connections_.front()->close();
      connections_.emplace_back(std::make_shared<Connection>(service_, std::move(socket)))->start();
      accept();
    });
  }

  Service service_;
  Tcp::acceptor acceptor_{service_.io};
  asio::signal_set signals_{service_.io, SIGINT, SIGTERM};
  asio::steady_timer pause_{service_.io};
  /// Oldest first.
  std::vector<std::shared_ptr<Connection>> connections_;
};

HttpServer::HttpServer(std::uint16_t port, HttpHandler handler)
    : listener_(std::make_unique<Listener>(port, std::move(handler))) {}

HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const {
  return listener_->port();
}

void HttpServer::run() {
  listener_->run();
}

void HttpServer::wake() {
  listener_->wake();
}

void HttpServer::stop() {
  listener_->stop();
}

}  // namespace grite::board
