#pragma once

#include <filesystem>
#include <string_view>

#include "grite/import/importer.h"
#include "grite/os/environment.h"

namespace grite {

/// Where the Rust grite keeps its log.
constexpr std::string_view kRustLogRef = "refs/grite/wal";

/// A folder that is named as the source of an import.
struct RustSource {
  /// The root or the git directory of a repository, or else `cwd` itself, anywhere in one.
  std::filesystem::path folder;
  std::filesystem::path cwd;
  const Environment& env;
};

/// Whether `source` is a repository that has `kRustLogRef`.
bool has_rust_log(const RustSource& source);

/// Whether `source` is to be read as such a repository, given the `format` that was asked for, or none.
bool is_rust_log_source(const RustSource& source, std::string_view format);

/// Imports the issues in that log: all or none. The source is only read. Throws Error (bad input) that names
/// the commit and the file at fault. The report's `skipped` numbers commits, from the oldest.
ImportReport import_rust_log(Engine& engine, Caller& caller, const RustSource& source, bool skip_invalid,
                             Timestamp now, bool allow_secret = false);

}  // namespace grite
