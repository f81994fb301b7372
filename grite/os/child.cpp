#include "grite/os/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "grite/os/c_strings.h"
#include "grite/os/file.h"

namespace grite {
namespace {

/// All that the child needs, made beforehand: until it execs, it borrows the parent's memory and may not
/// allocate.
struct Launch {
  const char* program;
  char* const* argv;
  char* const* envp;
  const char* dir;
  std::array<int, 3> streams;
  /// Zero if the child may outlive it.
  pid_t parent;
  /// Written by the child.
  volatile int error = 0;
};

bool install_streams(std::array<int, 3> streams) {
  // A parent whose own standard streams are closed may hold these under the very numbers that they replace.
  for (int& fd : streams) {
    if (fd <= STDERR_FILENO) fd = ::fcntl(fd, F_DUPFD, STDERR_FILENO + 1);
  }
  for (int target = 0; target <= STDERR_FILENO; ++target) {
    if (::dup2(streams[target], target) < 0) return false;
  }
  ::syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
  return true;
}

[[noreturn]] void become_program(Launch& launch) {
  constexpr int kCannotRun = 127;
  ::setsid();
  if (launch.parent != 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != launch.parent) ::_exit(kCannotRun);
  }
  reset_signals();
  if (install_streams(launch.streams) && ::chdir(launch.dir) == 0)
    ::execve(launch.program, launch.argv, launch.envp);
  launch.error = errno;
  ::_exit(kCannotRun);
}

/// posix_spawn cannot ask for a signal at the parent's death, and fork would copy a daemon's page tables.
[[gnu::noinline]] pid_t start_program(Launch& launch) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = ::vfork();           // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (pid == 0) become_program(launch);  // NOLINT(clang-analyzer-unix.Vfork)
  if (pid < 0) launch.error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return pid;
}

}  // namespace

void reset_signals() {
  struct sigaction standard {};
  standard.sa_handler = SIG_DFL;
  for (int signal = 1; signal < NSIG; ++signal) ::sigaction(signal, &standard, nullptr);
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

int shell_status(int wait_status) {
  constexpr int kSignalBase = 128;
  return WIFSIGNALED(wait_status) ? kSignalBase + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Child::Child(const ProcessSpec& spec, std::array<int, 3> streams) {
  const std::string& name = spec.argv.at(0);
  const auto program = find_program(name, spec.dir, spec.env);
  if (!program) {
    throw Error(Exit::environment, "cannot find the program " + name,
                "install it, or add its folder to PATH");
  }
  const std::vector<char*> argv = c_strings(spec.argv);
  const std::vector<char*> envp = c_strings(spec.env.entries());
  Launch launch{program->c_str(), argv.data(), envp.data(),
                spec.dir.c_str(), streams,     spec.die_with_parent ? ::getpid() : 0};
  pid_ = start_program(launch);
  if (launch.error != 0) {
    if (pid_ > 0) wait();
    throw file_error("run " + name + " in", spec.dir, launch.error);
  }
  exit_fd_.reset(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Child::~Child() {
  if (pid_ == 0) return;
  signal_group(SIGKILL);
  wait();
}

bool Child::has_exited() const {
  siginfo_t info{};
  return ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void Child::signal_group(int signal) const {
  if (pid_ > 0) ::kill(-pid_, signal);
}

int Child::wait() {
  constexpr int kUnknown = 255;
  const pid_t pid = std::exchange(pid_, 0);
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR) return kUnknown;
  }
  return shell_status(status);
}

}  // namespace grite
