#include "harness/experiment/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "harness/cli/stop.h"

namespace grite::harness::experiment {

bool Channel::send(const Json& message) const {
  const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  for (std::string_view left = line; !left.empty();) {
    const ssize_t sent = ::send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) left.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<Json> Channel::receive() {
  // The signal may go to another thread, and leave this one asleep.
  constexpr int kGlanceMs = 200;
  std::array<char, 4096> buffer{};
  while (unread_.find('\n') == std::string::npos) {
    throw_if_interrupted();
    pollfd wanted = {socket_.get(), POLLIN, 0};
    if (::poll(&wanted, 1, kGlanceMs) <= 0) continue;
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    if (count > 0) unread_.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const std::size_t end = unread_.find('\n');
  Json message = Json::parse(std::string_view(unread_).substr(0, end));
  unread_.erase(0, end + 1);
  return message;
}

}  // namespace grite::harness::experiment
