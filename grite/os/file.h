#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "grite/base/error.h"
#include "grite/os/fd.h"

// Any thread may call these. A failure throws Error (environment) that names the path and the cause.

namespace grite {

/// `cannot ACTION PATH: CAUSE`, with a hint that fits the `errno` value `code`.
Error file_error(std::string_view action, const std::filesystem::path& path, int code);

/// open(2), always close-on-exec.
Fd open_file(const std::filesystem::path& path, int flags, mode_t mode = 0666);

/// Both ends are close-on-exec.
struct Pipe {
  Fd reader;
  Fd writer;
};
Pipe open_pipe();

std::string read_file(const std::filesystem::path& path);
/// Nothing if there is no such file.
std::optional<std::string> read_file_if_exists(const std::filesystem::path& path);

/// Reads to the end, or writes it all. `name` is for messages.
std::string read_all(int fd, const std::filesystem::path& name);
void write_all(int fd, std::string_view text, const std::filesystem::path& name);

struct ReplaceOptions {
  /// The new content survives a power cut once the call returns.
  bool sync = false;
  /// Less the umask.
  mode_t mode = 0666;
  /// Where the content is put first, for a caller that has excluded other writers. By default a name of its
  /// own.
  std::filesystem::path aside;
};

/// Creates or replaces the file in one step: a reader sees the old content or the new.
void replace_file(const std::filesystem::path& path, std::string_view text,
                  const ReplaceOptions& options = {});

/// Makes a file's content, or a directory's entries, survive a power cut.
void sync_path(const std::filesystem::path& path);

/// Creates the directory and any missing parents, durably. Others may do so at the same time.
void make_directories(const std::filesystem::path& path, mode_t mode = 0777);

/// `path` with a suffix that no other thread or process picks, for building something aside.
std::filesystem::path temporary_name(const std::filesystem::path& path);

/// Differs once a file has been written, replaced, created or removed.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t changed_ns = 0;

  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// All zero for a file that cannot be found. Never throws.
FileStamp stamp_file(const std::filesystem::path& path);

}  // namespace grite
