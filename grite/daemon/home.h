#pragma once

#include <filesystem>
#include <mutex>
#include <string_view>

#include "grite/os/fd.h"

namespace grite {

/// Keeps a file's inode from being reused, so as to tell whether its name still leads to it.
class PinnedFile {
 public:
  /// Throws Error if there is no such file.
  explicit PinnedFile(std::filesystem::path path);

  bool in_place() const;

 private:
  std::filesystem::path path_;
  Fd file_;
};

/// The daemon's hold on its grite directory. Any thread may call.
class Home {
 public:
  /// `lock` holds the flock, and the socket is bound. Makes daemon.log the standard error. Throws Error.
  Home(std::filesystem::path grite_dir, Fd lock);

  const std::filesystem::path& path() const { return path_; }
  /// Whether the path still leads to this daemon's lock.
  bool in_place() const { return pinned_lock_.in_place(); }
  bool has_socket() const { return pinned_socket_.in_place(); }

  /// No more clients can connect.
  void remove_socket() const;
  /// Another daemon may start.
  void vacate();

  /// Adds a line to daemon.log, whose older half is dropped when it reaches its cap.
  void log(std::string_view line);

 private:
  std::filesystem::path path_;
  PinnedFile pinned_lock_;
  PinnedFile pinned_socket_;
  std::mutex mutex_;
  Fd lock_;
  Fd pid_file_;
  Fd hidden_socket_;
};

}  // namespace grite
