#include "grite/os/foreground.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "grite/os/c_strings.h"
#include "grite/os/child.h"
#include "grite/os/file.h"

namespace grite {
namespace {

constexpr int kNotStarted = 127;

[[noreturn]] void exec_when_told(int line, const char* dir, char* const* argv, char* const* envp) {
  char word = 0;
  if (TEMP_FAILURE_RETRY(::read(line, &word, 1)) == 1) {
    if (::chdir(dir) == 0) ::execvpe(argv[0], argv, envp);
    const int code = errno;
    ::send(line, &code, sizeof code, MSG_NOSIGNAL);
  }
  ::_exit(kNotStarted);
}

/// The terminal sends these to the whole group, so the program has had its own.
bool is_from_keyboard(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

}  // namespace

Foreground::Foreground(const ProcessSpec& spec) {
  const std::vector<char*> argv = c_strings(spec.argv);
  const std::vector<char*> envp = c_strings(spec.env.entries());
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw file_error("run", spec.argv.at(0), errno);
  line_.reset(ends[0]);
  const Fd far_end(ends[1]);

  ::sigemptyset(&caught_);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    ::sigaddset(&caught_, signal);
  // Were it ignored, the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  ::pthread_sigmask(SIG_BLOCK, &caught_, &mask_before_);
  pid_ = ::fork();
  const int code = errno;
  if (pid_ > 0) return;
  ::pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  if (pid_ < 0) throw file_error("run", spec.argv.at(0), code);
  line_.reset();
  std::signal(SIGPIPE, SIG_DFL);
  exec_when_told(far_end.get(), spec.dir.c_str(), argv.data(), envp.data());
}

Foreground::~Foreground() {
  const timespec at_once{};
  while (::sigtimedwait(&caught_, nullptr, &at_once) > 0) continue;
  ::pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
}

int Foreground::start() {
  const Fd line = std::move(line_);
  ::send(line.get(), "!", 1, MSG_NOSIGNAL);
  int code = 0;
  return TEMP_FAILURE_RETRY(::read(line.get(), &code, sizeof code)) > 0 ? code : 0;
}

std::optional<int> Foreground::wait(Duration at_most) {
  const timespec limit{at_most.count() / 1000, at_most.count() % 1000 * 1'000'000};
  siginfo_t signal{};
  if (::sigtimedwait(&caught_, &signal, &limit) > 0 && signal.si_signo != SIGCHLD &&
      !is_from_keyboard(signal))
    ::kill(pid_, signal.si_signo);
  int status = 0;
  if (::waitpid(pid_, &status, WNOHANG) != pid_) return std::nullopt;
  return shell_status(status);
}

}  // namespace grite
