#include "harness/agent/tether.h"

#include <fcntl.h>
#include <poll.h>

#include <csignal>

#include "grite/os/child.h"
#include "grite/os/file.h"
#include "harness/cli/stop.h"

namespace grite::harness {
namespace {

using TetherClock = std::chrono::steady_clock;

constexpr Duration kTimeToEnd{2000};
/// Bounds the delay where the kernel has no pidfd, or another thread takes a signal.
constexpr int kLongestPollMs = 100;
constexpr std::size_t kPipeCapacity = std::size_t{1} << 20;

/// Its standard input is a pipe that only the agent can write to, and that ends with the agent. The shell
/// that waits for that is a member of the group, so the group's id cannot have been reused when it kills.
constexpr const char* kTetherScript = R"(exec 3<&0 <"$1"; shift
(trap '' HUP INT TERM; read -r line <&3; kill -TERM 0; sleep 2; kill -KILL 0) >/dev/null 2>&1 &
trap : TERM
"$@" 3<&-
exit $?)";

class Tethered {
 public:
  explicit Tethered(const ProcessSpec& spec)
      : limit_(spec.output_limit),
        child_(spec, {lifeline_.reader.get(), output_.writer.get(), output_.writer.get()}) {
    output_.writer.reset();
    ::fcntl(output_.reader.get(), F_SETFL, O_NONBLOCK);
  }

  /// Reads output until the program ends or `give_up` says so. Returns whether it ended.
  bool follow(const auto& give_up) {
    while (!child_.has_exited()) {
      if (give_up()) return false;
      std::array<pollfd, 2> fds = {{{output_.reader.get(), POLLIN}, {child_.exit_fd(), POLLIN}}};
      ::poll(fds.data(), fds.size(), kLongestPollMs);
      read_output();
    }
    return true;
  }

  void ask_to_end() {
    child_.signal_group(SIGTERM);
    follow([until = TetherClock::now() + kTimeToEnd] { return TetherClock::now() >= until; });
  }

  ProcessResult finish() {
    child_.signal_group(SIGKILL);
    result_.status = child_.wait();
    read_output();
    keep_end();
    return std::move(result_);
  }

 private:
  void read_output() {
    if (!output_.reader) return;
    const ssize_t count = ::read(output_.reader.get(), buffer_.data(), buffer_.size());
    if (count == 0) output_.reader.reset();
    if (count > 0) result_.out.append(buffer_, 0, count);
    if (result_.out.size() / 2 > limit_) keep_end();
  }

  void keep_end() {
    if (result_.out.size() <= limit_) return;
    result_.out.erase(0, result_.out.size() - limit_);
    result_.truncated = true;
  }

  std::size_t limit_;
  Pipe lifeline_ = open_pipe();
  Pipe output_ = open_pipe();
  Child child_;
  std::string buffer_ = std::string(kPipeCapacity, '\0');
  ProcessResult result_;
};

}  // namespace

ProcessResult run_tethered(ProcessSpec spec, const std::filesystem::path& input) {
  throw_if_interrupted();
  spec.argv.insert(spec.argv.begin(), {"/bin/sh", "-c", kTetherScript, "sh", input.string()});
  const auto started = TetherClock::now();
  Tethered running(spec);
  const bool ended = running.follow(
      [&] { return stop_signal() != 0 || (spec.timeout && TetherClock::now() - started >= *spec.timeout); });
  if (!ended) running.ask_to_end();
  ProcessResult result = running.finish();
  throw_if_interrupted();
  result.timed_out = !ended;
  return result;
}

}  // namespace grite::harness
