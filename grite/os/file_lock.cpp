#include "grite/os/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "grite/os/file.h"

namespace grite {
namespace {

/// A reader needs the lock too, so a file that cannot be written will do.
Fd open_lock_file(const std::filesystem::path& path) {
  if (Fd file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)); file) return file;
  const int code = errno;
  if (Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); file) return file;
  throw file_error("open", path, code);
}

/// None if the lock is held and `operation` says not to wait.
Fd open_locked(const std::filesystem::path& path, int operation) {
  Fd file = open_lock_file(path);
  while (::flock(file.get(), operation) != 0) {
    if (errno == EWOULDBLOCK) return {};
    if (errno != EINTR) throw file_error("lock", path, errno);
  }
  return file;
}

}  // namespace

FileLock FileLock::acquire(const std::filesystem::path& path) {
  return FileLock(open_locked(path, LOCK_EX));
}

std::optional<FileLock> FileLock::try_acquire(const std::filesystem::path& path) {
  Fd file = open_locked(path, LOCK_EX | LOCK_NB);
  if (!file) return std::nullopt;
  return FileLock(std::move(file));
}

FileLock::~FileLock() {
  // Closing is not enough: a child that another thread is starting shares the descriptor for a moment.
  if (file_) ::flock(file_.get(), LOCK_UN);
}

}  // namespace grite
