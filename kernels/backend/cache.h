#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/os/process.h"
#include "kernels/backend/backend.h"

// What is built once and kept by its content. Any thread of any process may call.

namespace grite::kernels {

/// 32 hex digits that stand for these texts, in this order and cut at these places.
std::string content_hash(const std::vector<std::string_view>& parts);
inline std::string content_hash(std::initializer_list<std::string_view> parts) {
  return content_hash(std::vector(parts));
}

/// The same for all that a compiler reads of a kernel file: its name, source, local headers, -I and -D.
std::string content_hash(const KernelFile& kernel);

constexpr std::uintmax_t kCacheBytes = std::uintmax_t{512} << 20;

/// The file `name`, such as `HASH.so`, in the cache. If there is none, `build` writes it at the path that it
/// is given, in a folder of its own that it may use for anything else, and it appears in one step. What
/// `build` throws passes through, and nothing is kept. Past `most_bytes`, the files that have been unused
/// longest are removed, but none that was used in the last ten minutes.
std::filesystem::path cached_file(const Host& host, const std::string& name,
                                  const std::function<void(const std::filesystem::path& output)>& build,
                                  std::uintmax_t most_bytes = kCacheBytes);

/// Removes a path, with all that is in it, when it goes out of scope.
class Removal {
 public:
  explicit Removal(std::filesystem::path path) : path_(std::move(path)) {}
  Removal(const Removal&) = delete;
  Removal& operator=(const Removal&) = delete;
  ~Removal() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Of `env`, what a compiler or a worker needs in order to start, and no secrets.
Environment bare_environment(const Environment& env);

/// Runs a compiler in `dir` with a bare environment, two minutes and, unless it `is_sanitized`, 4 GiB of
/// data. All that it said is in `out`.
ProcessResult run_limited(const Environment& env, const std::vector<std::string>& argv,
                          const std::filesystem::path& dir, bool is_sanitized = false);

/// The machine's C++ compiler: $GRITE_CXX, else $CXX, c++, g++ or clang++.
class HostCompiler {
 public:
  /// Throws Error (environment) if there is none.
  explicit HostCompiler(const Host& host);

  /// The first line of its `--version`.
  const std::string& version() const { return version_; }
  /// Changes with the compiler. It belongs in the hash of all that it builds.
  const std::string& identity() const { return identity_; }
  bool is_clang() const { return version_.find("clang") != std::string::npos; }

  /// By `run_limited`.
  ProcessResult run(const std::vector<std::string>& arguments, const std::filesystem::path& dir) const;

 private:
  Environment env_;
  std::filesystem::path path_;
  std::string version_;
  std::string identity_;
};

}  // namespace grite::kernels
