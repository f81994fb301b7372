#include "grite/host/check_run.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/os/child.h"
#include "grite/os/file.h"

namespace grite {
namespace {

using CheckClock = std::chrono::steady_clock;

constexpr std::size_t kOutputLogged = std::size_t{4} << 10;
/// More is read than is logged, so that a secret is known by a start that is then cut off.
constexpr std::size_t kOutputSearched = std::size_t{64} << 10;
/// Between SIGTERM and SIGKILL.
constexpr Duration kTimeToCleanUp{1000};
/// Bounds the delay where the kernel has no pidfd, or another thread takes a signal.
constexpr Duration kLongestPoll{100};

/// Holds back the signals that would end this process, and raises the one that came when it is destroyed.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction note {};
    note.sa_handler = [](int signal) { pending() = signal; };
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      ::sigaction(kSignals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) ::sigaction(kSignals[i], &note, nullptr);
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals[i], &before_[i], nullptr);
    if (const int signal = pending().exchange(0); signal != 0) static_cast<void>(std::raise(signal));
  }

  static std::atomic<int>& pending() {
    static constinit std::atomic<int> signal = 0;
    return signal;
  }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  std::array<struct sigaction, kSignals.size()> before_{};
};

/// A running check, and the end of what it has printed.
class RunningCheck {
 public:
  explicit RunningCheck(const ProcessSpec& spec) : child_(start(spec, reader_)) {}

  /// Reads output until the check ends or `give_up` says so. Returns whether it ended.
  bool follow(const auto& give_up) {
    while (!child_.has_exited()) {
      if (give_up()) return false;
      std::array<pollfd, 2> fds = {{{reader_.get(), POLLIN}, {child_.exit_fd(), POLLIN}}};
      ::poll(fds.data(), fds.size(), static_cast<int>(kLongestPoll.count()));
      read_output();
    }
    return true;
  }

  void ask_to_stop() {
    child_.signal_group(SIGTERM);
    follow([until = CheckClock::now() + kTimeToCleanUp] { return CheckClock::now() >= until; });
  }

  /// Kills what is left of it.
  CheckResult finish() {
    child_.signal_group(SIGKILL);
    const int status = child_.wait();
    read_output();
    std::string text = mask_secrets(to_utf8(output_));
    std::size_t cut = text.size() - std::min(text.size(), kOutputLogged);
    while (cut < text.size() && (static_cast<unsigned char>(text[cut]) & 0xc0) == 0x80) ++cut;
    return {.status = status, .output = text.substr(cut)};
  }

 private:
  static Child start(const ProcessSpec& spec, Fd& reader) {
    Pipe pipe = open_pipe();
    reader = std::move(pipe.reader);
    ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
    return {spec, {open_file("/dev/null", O_RDONLY).get(), pipe.writer.get(), pipe.writer.get()}};
  }

  /// One read of the pipe's whole capacity, so that a check that never stops printing cannot hold us.
  void read_output() {
    if (!reader_) return;
    buffer_.resize(std::max(::fcntl(reader_.get(), F_GETPIPE_SZ), PIPE_BUF));
    const ssize_t count = ::read(reader_.get(), buffer_.data(), buffer_.size());
    if (count == 0) reader_.reset();
    if (count > 0) output_.append(buffer_, 0, count);
    if (output_.size() > 2 * kOutputSearched) output_.erase(0, output_.size() - kOutputSearched);
  }

  Fd reader_;
  Child child_;
  std::string buffer_;
  std::string output_;
};

}  // namespace

CheckResult run_check(const CheckCommand& check, const std::string& argument,
                      const std::filesystem::path& dir, const Environment& env) {
  ProcessSpec spec{
      .argv = {"/bin/sh", "-c", check.command, "sh"}, .dir = dir, .env = env, .die_with_parent = true};
  if (!argument.empty()) spec.argv.push_back(argument);

  const DeferredSignals deferred;
  const auto started = CheckClock::now();
  RunningCheck running(spec);
  const bool ended = running.follow(
      [&] { return DeferredSignals::pending() != 0 || CheckClock::now() - started >= check.timeout; });
  const auto took = std::chrono::ceil<Duration>(CheckClock::now() - started);
  if (!ended) running.ask_to_stop();
  CheckResult result = running.finish();
  if (DeferredSignals::pending() != 0)
    throw Error(Exit::failure, "the check was interrupted", "nothing was logged; run the command again");
  result.timed_out = !ended;
  result.took = took;
  return result;
}

}  // namespace grite
