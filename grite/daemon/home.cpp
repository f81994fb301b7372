#include "grite/daemon/home.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "grite/client/rendezvous.h"
#include "grite/os/file.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

constexpr off_t kLargestLog = off_t{256} << 10;

/// The newer half of the log, from the start of a line, if the log has been emptied.
std::string empty_log_if_full() {
  const off_t size = ::lseek(STDERR_FILENO, 0, SEEK_END);
  if (size < kLargestLog) return {};
  std::string kept(kLargestLog / 2, '\0');
  if (::pread(STDERR_FILENO, kept.data(), kept.size(), size - std::ssize(kept)) < 0) kept.clear();
  return ::ftruncate(STDERR_FILENO, 0) == 0 ? kept.substr(kept.find('\n') + 1) : "";
}

}  // namespace

PinnedFile::PinnedFile(std::filesystem::path path)
    : path_(std::move(path)), file_(open_file(path_, O_PATH)) {}

bool PinnedFile::in_place() const {
  struct stat held {};
  struct stat named {};
  return ::fstat(file_.get(), &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

Home::Home(std::filesystem::path grite_dir, Fd lock)
    : path_(std::move(grite_dir)),
      pinned_lock_(path_ / kDaemonLock),
      pinned_socket_(path_ / kDaemonSocket),
      lock_(std::move(lock)) {
  ::dup2(open_file(path_ / "daemon.log", O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW, 0600).get(),
         STDERR_FILENO);
  pid_file_ = open_file(path_ / kDaemonPid, O_RDWR | O_CREAT | O_NOFOLLOW);
  struct flock whole {
    .l_type = F_WRLCK
  };
  if (::fcntl(pid_file_.get(), F_SETLK, &whole) != 0) throw file_error("lock", path_ / kDaemonPid, errno);
  hidden_socket_ = hide_socket(path_);
  if (hidden_socket_) pinned_socket_ = PinnedFile(path_ / kDaemonSocket);
}

void Home::remove_socket() const {
  if (has_socket()) ::unlink((path_ / kDaemonSocket).c_str());
}

void Home::vacate() {
  const std::scoped_lock guard(mutex_);
  pid_file_.reset();
  lock_.reset();
}

void Home::log(std::string_view line) {
  const std::scoped_lock guard(mutex_);
  const std::string text = fmt::format("{}{} [{}] {}\n", empty_log_if_full(),
                                       format_rfc3339(SystemWorld().now()), ::getpid(), line);
  std::fputs(text.c_str(), stderr);
}

}  // namespace grite
