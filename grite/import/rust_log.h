#pragma once

#include <string>
#include <vector>

#include "grite/host/repository.h"
#include "grite/import/rust_event.h"

namespace grite {

/// A part of the log that cannot be used.
struct RustLogFault {
  /// That of its commit, as in `RustEvent`.
  std::int64_t place = 0;
  /// Empty if it is about no one file.
  std::string file;
  std::string cause;
};

struct RustLog {
  /// Their ids, oldest first.
  std::vector<std::string> commits;
  std::vector<RustEvent> events;
  std::vector<RustLogFault> faults;
};

/// Reads and verifies every chunk that `tip` reaches, with three git processes. It writes nothing. Throws
/// Error (bad input) if git cannot list them, or they are larger than `kImportLimit`.
RustLog read_rust_log(const Repository& repository, const Environment& env, const std::string& tip);

}  // namespace grite
