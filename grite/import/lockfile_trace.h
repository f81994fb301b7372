#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "grite/import/folder_history.h"

namespace grite {

/// A claim or a release. The numbers are places of earlier steps of the same file.
struct LockStep {
  const FolderCommit* commit = nullptr;
  /// For a release: the claim that it ends.
  std::optional<std::size_t> ends;
  /// The newest steps among the commit's ancestors.
  std::vector<std::size_t> after;
};

struct Lockfile {
  std::string path;
  std::vector<LockStep> steps;
};

/// The claims and releases in `history`, by path; they point into it. A commit claims a file if it has the
/// file and inherits no open claim on it, and releases the open claims on a file that it lacks. So a merge
/// repeats nothing that its branches did, and a step depends on its commit's ancestors alone.
std::vector<Lockfile> trace_lockfiles(const FolderHistory& history);

}  // namespace grite
