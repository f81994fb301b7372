#pragma once

#include <filesystem>
#include <optional>
#include <utility>

#include "grite/os/fd.h"

namespace grite {

/// An exclusive flock(2), held until this is destroyed or its process dies. It excludes other threads as well
/// as other processes. The file is created if need be, and must never be removed. Failures throw Error.
class FileLock {
 public:
  /// Waits for it.
  static FileLock acquire(const std::filesystem::path& path);
  /// Nothing if another holds it.
  static std::optional<FileLock> try_acquire(const std::filesystem::path& path);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&&) = default;
  ~FileLock();

  int fd() const { return file_.get(); }

 private:
  explicit FileLock(Fd file) : file_(std::move(file)) {}

  Fd file_;
};

}  // namespace grite
