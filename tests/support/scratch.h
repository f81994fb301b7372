#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace grite::test {

using Path = std::filesystem::path;

/// A new, empty folder outside any repository, removed with this object unless KEEP_SCRATCH is set.
/// The daemons of the repositories in it end with it.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Absolute, and free of symbolic links.
  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

/// The process that serves this grite directory, or 0.
pid_t daemon_in(const Path& grite_dir);

/// Throws if the file cannot be read.
std::string read_file(const Path& file);

/// Replaces the file, and makes the folders that lead to it.
void write_file(const Path& file, std::string_view text);

/// Writes an executable `sh` script.
void write_script(const Path& file, std::string_view body);

}  // namespace grite::test
