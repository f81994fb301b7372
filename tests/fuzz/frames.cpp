#include <sys/socket.h>

#include <array>

#include "grite/client/protocol.h"
#include "tests/fuzz/targets.h"

namespace grite::fuzz {
namespace {

/// The two ends of a connection, on which no call waits.
std::pair<Fd, Fd> connection() {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0, "there is a socket pair");
  return {Fd(ends[0]), Fd(ends[1])};
}

void check_hello(std::string_view payload) {
  const std::optional<Hello> hello = decode_hello(payload);
  const std::optional<Build> build = build_in_hello(payload);
  if (!hello) return;
  require(encode_hello(*hello) == payload, "a hello has one encoding");
  require(build == hello->facts.build, "a hello starts with its build");
}

}  // namespace

void frames(std::string_view input) {
  constexpr std::size_t kSocketRoom = std::size_t{32} << 10;
  input = input.substr(0, kSocketRoom);
  check_hello(input);

  auto [near, far] = connection();
  require(send(near.get(), input.data(), input.size(), 0) == std::ssize(input), "the socket has room");
  shutdown(near.get(), SHUT_WR);
  FrameSocket echo(std::move(far));
  while (const std::optional<Frame> frame = echo.receive()) {
    if (frame->kind == FrameKind::hello) check_hello(frame->payload);
    echo.queue(frame->kind, frame->payload);
  }
  std::string echoed(echo.queued(), '\0');
  if (echoed.empty()) return;
  require(echo.send() && recv(near.get(), echoed.data(), echoed.size(), 0) == std::ssize(echoed),
          "all that was queued is sent");
  require(input.starts_with(echoed), "the frames that were received are those that were sent");
}

}  // namespace grite::fuzz
