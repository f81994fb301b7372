#include "grite/client/programs.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "grite/base/error.h"
#include "grite/os/c_strings.h"
#include "grite/os/child.h"

namespace grite {
namespace {

/// With its last slash.
std::string own_folder() {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = ::readlink("/proc/self/exe", buffer.data(), buffer.size());
  std::string path(buffer.data(), std::max<ssize_t>(size, 0));
  if (path.empty()) {
    // There is no /proc.
    const auto* started_as = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(*-int-to-ptr)
    if (started_as != nullptr && ::realpath(started_as, buffer.data()) != nullptr) path = buffer.data();
  }
  return path.substr(0, path.rfind('/') + 1);
}

void keep_only(std::span<int> passed) {
  const int first_free = STDERR_FILENO + 1 + static_cast<int>(passed.size());
  for (int& fd : passed) fd = ::fcntl(fd, F_DUPFD, first_free);
  const int null = ::open("/dev/null", O_RDWR);
  for (int fd = 0; fd < first_free; ++fd) {
    if (::dup2(fd <= STDERR_FILENO ? null : passed[fd - STDERR_FILENO - 1], fd) < 0) ::_exit(1);
  }
  if (::syscall(SYS_close_range, first_free, ~0U, 0) == 0) return;
  constexpr long kMostDescriptors = 65'536;
  const long end = std::min(::sysconf(_SC_OPEN_MAX), kMostDescriptors);
  for (int fd = first_free; fd < end; ++fd) ::close(fd);
}

}  // namespace

std::optional<Program> program_at(std::string path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return Program{std::move(path),
                 {status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, status.st_size}};
}

std::optional<Program> find_sibling(std::string_view name) {
  const std::string folder = own_folder();
  if (folder.empty()) return std::nullopt;
  if (auto beside = program_at(std::string(folder).append(name))) return beside;
  return program_at((folder + "../libexec/grite/").append(name));
}

std::string installed_grite() {
  for (const char* name : {"grite", "../../bin/grite"}) {
    if (const auto program = find_sibling(name)) return std::filesystem::canonical(program->path);
  }
  throw Error(Exit::environment, "the `grite` that belongs with this program is missing",
              "install grite again");
}

void become(const Program& program, const std::vector<std::string>& argv) {
  ::execv(program.path.c_str(), c_strings(argv).data());
}

void start_detached(const Program& program, const std::vector<std::string>& argv,
                    std::span<const int> passed) {
  const std::vector<char*> words = c_strings(argv);
  std::vector<int> descriptors(passed.begin(), passed.end());
  const pid_t go_between = ::fork();
  if (go_between == 0) {
    ::setsid();
    if (::fork() != 0) ::_exit(0);
    keep_only(descriptors);
    reset_signals();
    if (::chdir("/") == 0) ::execv(program.path.c_str(), words.data());
    ::_exit(1);
  }
  while (go_between > 0 && ::waitpid(go_between, nullptr, 0) < 0 && errno == EINTR) continue;
}

std::string confinement(const Environment& env) {
  std::string text;
  const Fd namespaces(::open("/proc/self/ns", O_PATH | O_CLOEXEC));
  for (const char* name : {"mnt", "pid", "net", "user"}) {
    std::array<char, 64> link;
    const ssize_t size = ::readlinkat(namespaces.get(), name, link.data(), link.size());
    text.append(link.data(), std::max<ssize_t>(size, 0));
  }
  const auto add = [&](auto number) { text.append(" ").append(std::to_string(number)); };
  add(::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
  add(::prctl(PR_GET_SECCOMP, 0, 0, 0, 0));
  add(::getegid());
  for (const auto resource : {RLIMIT_FSIZE, RLIMIT_AS}) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    add(limit.rlim_cur);
  }
  for (const char* name : {"GRITE_CLOCK_SKEW", "LD_PRELOAD"})
    text.append(" ").append(env.find(name).value_or(""));
  return text;
}

}  // namespace grite
