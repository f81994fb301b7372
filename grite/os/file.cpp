#include "grite/os/file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "grite/base/id.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

std::string hint_for_errno(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
      return "check the path";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions; where .git is read-only, GRITE_DIR gives grite another folder";
    case ENOSPC:
    case EDQUOT:
      return "free some disk space, then try again";
    default:
      return "mend the cause, then try again";
  }
}

std::filesystem::path containing_directory(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

Error file_error(std::string_view action, const std::filesystem::path& path, int code) {
  return {
      Exit::environment,
      "cannot " + std::string(action) + " " + path.string() + ": " + std::generic_category().message(code),
      hint_for_errno(code)};
}

Fd open_file(const std::filesystem::path& path, int flags, mode_t mode) {
  const int fd = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (fd < 0) throw file_error("open", path, errno);
  return Fd(fd);
}

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw file_error("create", "a pipe", errno);
  return {Fd(ends[0]), Fd(ends[1])};
}

std::string read_file(const std::filesystem::path& path) {
  return read_all(open_file(path, O_RDONLY).get(), path);
}

std::optional<std::string> read_file_if_exists(const std::filesystem::path& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return read_all(file.get(), path);
  if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  throw file_error("open", path, errno);
}

std::string read_all(int fd, const std::filesystem::path& name) {
  struct stat status {};
  const std::size_t expected = ::fstat(fd, &status) == 0 ? status.st_size : 0;
  std::string text(expected + 1, '\0');
  std::size_t size = 0;
  while (true) {
    if (size == text.size()) text.resize(std::max<std::size_t>(2 * size, 4096));
    const ssize_t count = ::read(fd, text.data() + size, text.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw file_error("read", name, errno);
    if (count > 0) size += count;
  }
  text.resize(size);
  return text;
}

void write_all(int fd, std::string_view text, const std::filesystem::path& name) {
  while (!text.empty()) {
    const ssize_t count = ::write(fd, text.data(), text.size());
    if (count < 0 && errno != EINTR) throw file_error("write", name, errno);
    if (count > 0) text.remove_prefix(count);
  }
}

void replace_file(const std::filesystem::path& path, std::string_view text, const ReplaceOptions& options) {
  const std::filesystem::path aside = options.aside.empty() ? temporary_name(path) : options.aside;
  const Fd file(::open(aside.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, options.mode));
  if (!file) throw file_error("write", path, errno);
  try {
    write_all(file.get(), text, path);
    if (options.sync && ::fdatasync(file.get()) != 0) throw file_error("write", path, errno);
    if (::rename(aside.c_str(), path.c_str()) != 0) throw file_error("replace", path, errno);
  } catch (const Error&) {
    ::unlink(aside.c_str());
    throw;
  }
  if (options.sync) sync_path(containing_directory(path));
}

void sync_path(const std::filesystem::path& path) {
  const Fd file = open_file(path, O_RDONLY);
  // Some file systems cannot sync a directory, and say so with EINVAL.
  if (::fsync(file.get()) != 0 && errno != EINVAL) throw file_error("sync", path, errno);
}

void make_directories(const std::filesystem::path& path, mode_t mode) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return;
  const std::filesystem::path parent = containing_directory(path);
  if (parent != path) make_directories(parent);
  if (::mkdir(path.c_str(), mode) != 0) {
    const int code = errno;
    if (!std::filesystem::is_directory(path, ignored)) throw file_error("create", path, code);
  }
  sync_path(parent);
}

std::filesystem::path temporary_name(const std::filesystem::path& path) {
  return path.string() + ".tmp-" + SystemWorld().random_id<RequestId>().hex();
}

FileStamp stamp_file(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return {};
  return {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

}  // namespace grite
