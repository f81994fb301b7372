#include "grite/os/held_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "grite/os/file.h"

namespace grite {
namespace {

/// Whoever empties the folder removes it, and may do so between the two steps here.
Fd create_with_folder(const std::filesystem::path& path) {
  for (;;) {
    Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file) return file;
    if (errno != ENOENT) throw file_error("create", path, errno);
    const std::filesystem::path folder = path.parent_path();
    if (::mkdir(folder.c_str(), 0777) == 0) continue;
    if (const int code = errno; code != EEXIST || is_symlink(folder))
      throw file_error("create", folder, code);
  }
}

}  // namespace

HeldFile::HeldFile(std::filesystem::path path, std::string_view text, bool sync) : path_(std::move(path)) {
  const std::filesystem::path aside = temporary_name(path_);
  file_ = create_with_folder(aside);
  try {
    if (::flock(file_.get(), LOCK_EX) != 0) throw file_error("lock", path_, errno);
    write_all(file_.get(), text, path_);
    if (sync && ::fdatasync(file_.get()) != 0) throw file_error("write", path_, errno);
    if (::rename(aside.c_str(), path_.c_str()) != 0) throw file_error("create", path_, errno);
  } catch (const Error&) {
    remove_with_folder(aside);
    throw;
  }
  if (!sync) return;
  sync_path(path_.parent_path());
  sync_path(path_.parent_path().parent_path());
}

HeldFile::~HeldFile() {
  // Before the close, which is what wakes those who watch the folder.
  ::flock(file_.get(), LOCK_UN);
}

bool is_held(const std::filesystem::path& path) {
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

std::vector<std::string> finished_names(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code missing;
  for (std::filesystem::directory_iterator at(folder, missing), end; at != end; at.increment(missing)) {
    if (!at->path().has_extension()) names.push_back(at->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void remove_with_folder(const std::filesystem::path& path) {
  ::unlink(path.c_str());
  ::rmdir(path.parent_path().c_str());
}

}  // namespace grite
