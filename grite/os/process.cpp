#include "grite/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "grite/base/text.h"
#include "grite/os/child.h"
#include "grite/os/file.h"

namespace grite {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// Between SIGTERM and SIGKILL, so that git can remove its lock files.
constexpr Duration kGraceToStop{1000};

/// A pipe, and the end of what came through it.
class Capture {
 public:
  explicit Capture(std::size_t limit) : limit_(limit) {}

  int reader() const { return pipe_.reader.get(); }
  int writer() const { return pipe_.writer.get(); }
  void close_writer() { pipe_.writer.reset(); }
  bool truncated() const { return total_ > limit_; }

  /// Takes what is in the pipe now, without waiting. False if there was nothing.
  bool drain() {
    int waiting = 0;
    if (!pipe_.reader || ::ioctl(reader(), FIONREAD, &waiting) != 0 || waiting == 0) return false;
    const std::size_t size = text_.size();
    text_.resize(size + waiting);
    const std::size_t count = std::max<ssize_t>(::read(reader(), text_.data() + size, waiting), 0);
    text_.resize(size + count);
    total_ += count;
    if (text_.size() / 2 > limit_) keep_end();
    return true;
  }

  /// Acts on what poll said of the reader. True if there was output.
  bool serve(int events) {
    if (events == 0) return false;
    if (drain()) return true;
    pipe_.reader.reset();
    return false;
  }

  std::string take() {
    drain();
    keep_end();
    return std::move(text_);
  }

 private:
  void keep_end() { text_.erase(0, text_.size() - std::min(text_.size(), limit_)); }

  std::size_t limit_;
  std::size_t total_ = 0;
  Pipe pipe_ = open_pipe();
  std::string text_;
};

/// A file rather than a pipe: nobody has to feed it, and a child that does not read it raises no SIGPIPE.
Fd input_file(std::string_view text) {
  if (text.empty()) return open_file("/dev/null", O_RDONLY);
  const std::filesystem::path name = "a program's input";
  Fd file(::memfd_create("input", MFD_CLOEXEC));
  if (!file) throw file_error("create", name, errno);
  write_all(file.get(), text, name);
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

/// Has the kernel send SIGTERM to a process group if this process dies, as the signal that a child can ask
/// for reaches none of its descendants. Whichever end of the pipe is closed first signals the other end's
/// owner.
class DeathNotice {
 public:
  explicit DeathNotice(pid_t group) {
    for (const int end : ends()) {
      ::fcntl(end, F_SETOWN, -group);
      ::fcntl(end, F_SETSIG, SIGTERM);
      ::fcntl(end, F_SETFL, O_ASYNC);
    }
  }
  DeathNotice(const DeathNotice&) = delete;
  DeathNotice& operator=(const DeathNotice&) = delete;
  ~DeathNotice() {
    for (const int end : ends()) ::fcntl(end, F_SETFL, 0);
  }

 private:
  std::array<int, 2> ends() const { return {pipe_.reader.get(), pipe_.writer.get()}; }

  Pipe pipe_ = open_pipe();
};

/// One run of a program, from its start to its result.
class ProcessRun {
 public:
  explicit ProcessRun(const ProcessSpec& spec)
      : spec_(spec),
        out_(spec.output_limit),
        err_(spec.output_limit),
        child_(spec,
               {input_file(spec.input).get(), out_.writer(), (spec.merge_streams ? out_ : err_).writer()}) {
    out_.close_writer();
    err_.close_writer();
    if (spec.die_with_parent) notice_.emplace(child_.pid());
  }

  ProcessResult finish() {
    while (!exited_ && SteadyClock::now() < deadline()) pump(deadline());
    ProcessResult result{.timed_out = !exited_};
    if (result.timed_out) stop();
    result.status = child_.wait();
    result.out = out_.take();
    result.err = err_.take();
    result.truncated = out_.truncated() || err_.truncated();
    return result;
  }

 private:
  SteadyClock::time_point deadline() const {
    auto time = SteadyClock::time_point::max();
    if (spec_.timeout) time = started_ + *spec_.timeout;
    if (spec_.idle_timeout) time = std::min(time, last_heard_ + *spec_.idle_timeout);
    return time;
  }

  /// Waits for output or for the child's end, but not past `until`.
  void pump(SteadyClock::time_point until) {
    const Duration longest{child_.exit_fd() < 0 ? 2 : 60'000};
    const Duration wait =
        std::clamp(std::chrono::ceil<Duration>(until - SteadyClock::now()), Duration{}, longest);
    std::array<pollfd, 3> fds = {
        {{out_.reader(), POLLIN}, {err_.reader(), POLLIN}, {exited_ ? -1 : child_.exit_fd(), POLLIN}}};
    ::poll(fds.data(), fds.size(), static_cast<int>(wait.count()));
    if (out_.serve(fds[0].revents)) last_heard_ = SteadyClock::now();
    if (err_.serve(fds[1].revents)) last_heard_ = SteadyClock::now();
    exited_ = child_.has_exited();
  }

  void stop() {
    child_.signal_group(SIGTERM);
    const auto until = SteadyClock::now() + kGraceToStop;
    while ((!exited_ || out_.reader() >= 0 || err_.reader() >= 0) && SteadyClock::now() < until) pump(until);
    child_.signal_group(SIGKILL);
  }

  const ProcessSpec& spec_;
  Capture out_;
  Capture err_;
  Child child_;
  std::optional<DeathNotice> notice_;
  SteadyClock::time_point started_ = SteadyClock::now();
  SteadyClock::time_point last_heard_ = started_;
  bool exited_ = false;
};

}  // namespace

ProcessResult run_process(const ProcessSpec& spec) {
  return ProcessRun(spec).finish();
}

std::optional<std::filesystem::path> find_program(std::string_view name, const std::filesystem::path& dir,
                                                  const Environment& env) {
  if (name.find('/') != std::string_view::npos) return dir / name;
  for (const std::string_view folder :
       split(env.find("PATH").value_or("/usr/local/bin:/usr/bin:/bin"), ':')) {
    std::filesystem::path file = dir / folder / name;
    std::error_code ignored;
    if (::access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

}  // namespace grite
