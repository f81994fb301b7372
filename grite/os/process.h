#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/time.h"
#include "grite/os/environment.h"

namespace grite {

struct ProcessSpec {
  /// A first word without a slash is looked up in the PATH of `env`.
  std::vector<std::string> argv;
  std::filesystem::path dir;
  Environment env;
  /// All of its standard input.
  std::string input;
  /// When it has run this long, or been silent this long, its whole process group is killed.
  std::optional<Duration> timeout;
  std::optional<Duration> idle_timeout;
  /// Of each stream, only the last so many bytes are kept.
  std::size_t output_limit = std::size_t{16} << 20;
  /// Standard error goes to `out` too, in the order written.
  bool merge_streams = false;
  /// It is killed if this process dies first.
  bool die_with_parent = false;
};

struct ProcessResult {
  /// As a shell gives it: 128 plus the signal for one that was killed.
  int status = 0;
  bool timed_out = false;
  /// The start of a stream was dropped.
  bool truncated = false;
  std::string out;
  std::string err;

  bool ok() const { return status == 0 && !timed_out; }
};

/// Runs a program to its end, in a session of its own, so that it has no terminal to prompt on. Descendants
/// that outlive it are not waited for. Any thread may call. Throws Error (environment) if it cannot be
/// started.
ProcessResult run_process(const ProcessSpec& spec);

/// The file that a shell in `dir` would run for `name`.
std::optional<std::filesystem::path> find_program(std::string_view name, const std::filesystem::path& dir,
                                                  const Environment& env);

}  // namespace grite
