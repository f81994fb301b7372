#include "grite/mcp/line_streams.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <utility>

namespace grite::mcp {
namespace {

constexpr std::size_t kMostQueued = std::size_t{16} << 20;

bool may_try_again() {
  return errno == EINTR || errno == EAGAIN;
}

}  // namespace

pollfd LineStreams::input() const {
  return {input_ended_ || queued_.size() > kMostQueued ? -1 : STDIN_FILENO, POLLIN, 0};
}

pollfd LineStreams::output() const {
  return {queued_.empty() ? -1 : STDOUT_FILENO, POLLOUT, 0};
}

std::vector<std::optional<std::string>> LineStreams::read() {
  std::array<char, std::size_t{64} << 10> buffer{};
  const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count < 0 && may_try_again()) return {};
  input_ended_ = count <= 0;
  std::string_view rest = input_ended_ ? "\n" : std::string_view(buffer.data(), count);

  std::vector<std::optional<std::string>> lines;
  while (true) {
    const std::size_t end = rest.find('\n');
    if (!skipping_) partial_ += rest.substr(0, end);
    if (partial_.size() > kLongestLine) {
      lines.emplace_back();
      partial_.clear();
      skipping_ = true;
    }
    if (end == std::string_view::npos) return lines;
    if (!std::exchange(skipping_, false)) lines.emplace_back(std::exchange(partial_, {}));
    rest.remove_prefix(end + 1);
  }
}

void LineStreams::queue(std::string_view line) {
  if (!output_ended_) queued_.append(line).push_back('\n');
}

void LineStreams::write() {
  // A pipe that polls as writable has room for this much. Its blocking mode is the client's, and stays.
  const ssize_t count =
      ::write(STDOUT_FILENO, queued_.data(), std::min<std::size_t>(queued_.size(), PIPE_BUF));
  if (count < 0 && may_try_again()) return;
  output_ended_ = count < 0;
  queued_.erase(0, output_ended_ ? queued_.size() : static_cast<std::size_t>(count));
}

}  // namespace grite::mcp
