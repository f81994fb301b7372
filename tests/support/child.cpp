#include "tests/support/child.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <ostream>
#include <system_error>
#include <thread>

namespace grite::test {

/// Unlike a pipe it never fills, and a grandchild that keeps it open holds nobody up.
class MemoryFile {
 public:
  MemoryFile() : fd_(memfd_create("stream", MFD_CLOEXEC)) {
    if (fd_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  ~MemoryFile() { close(fd_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int fd() const { return fd_; }
  Path path() const { return fmt::format("/proc/self/fd/{}", fd_); }

 private:
  int fd_;
};

namespace {

Args environment_with(const Env& added) {
  Args entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> c_strings(Args& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

struct Child::Running {
  MemoryFile in;
  MemoryFile out;
  MemoryFile err;
  /// 0 once it has been waited for, when the number may be another process's.
  pid_t pid = 0;

  ~Running() {
    if (pid == 0) return;
    ::kill(-pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
};

Child::Child(const Command& command) : running_(std::make_unique<Running>()) {
  write_file(running_->in.path(), command.input);
  Args argv = command.argv;
  Args env = environment_with(command.env);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, running_->in.fd(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, running_->out.fd(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, running_->err.fd(), STDERR_FILENO);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const int error = posix_spawnp(&running_->pid, argv.at(0).c_str(), &actions, &attributes,
                                 c_strings(argv).data(), c_strings(env).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + argv[0]);
}

Child::~Child() = default;
Child::Child(Child&&) noexcept = default;
Child& Child::operator=(Child&&) noexcept = default;

pid_t Child::pid() const {
  if (running_->pid == 0) throw std::logic_error("the child has been waited for");
  return running_->pid;
}

bool Child::running() const {
  siginfo_t info{};
  return running_->pid != 0 && waitid(P_PID, pid(), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         info.si_pid == 0;
}

std::string Child::out() const {
  return read_file(running_->out.path());
}

void Child::kill() const {
  ::kill(pid(), SIGKILL);
}

void Child::kill_group() const {
  ::kill(-pid(), SIGKILL);
}

Output Child::wait() {
  int status = 0;
  while (waitpid(pid(), &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  running_->pid = 0;
  return {.exit = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = out(),
          .err = read_file(running_->err.path())};
}

std::ostream& operator<<(std::ostream& stream, const Output& output) {
  return stream << "exit " << output.exit << "\nstdout: " << output.out << "\nstderr: " << output.err;
}

Output run(const Command& command) {
  return Child(command).wait();
}

std::string git(const Path& directory, Args args, std::string input) {
  args.insert(args.begin(), "git");
  Output output = run({.argv = args, .directory = directory, .input = std::move(input)});
  if (output.exit != 0) {
    throw std::runtime_error(
        fmt::format("`{}` failed in {}: {}", fmt::join(args, " "), directory.string(), output.err));
  }
  if (output.out.ends_with('\n')) output.out.pop_back();
  return output.out;
}

void wait_until(const std::string& what, const std::function<bool()>& condition) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (!condition()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > 1min) throw std::runtime_error("gave up waiting for " + what);
    // Most conditions start a process, so a long wait asks less often.
    std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 10, 5ms, 25ms));
  }
}

void wait_for_file(const Path& file) {
  wait_until(file, [&] { return std::filesystem::exists(file); });
}

}  // namespace grite::test
