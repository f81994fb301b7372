#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"
#include "harness/judge/contract.h"
#include "harness/judge/conventions.h"

// What a worktree has done to the surveyed commit. `root` is at the worktree's root.

namespace grite::harness {

/// Nothing if the original's files are regular files, one has changed, and nothing else has but ignored
/// files. It reads the files themselves: HEAD, the index and the index's flags hide nothing.
std::optional<Refusal> wrong_change(const Workplace& root, const Original& original);

/// The file as a commit would hold it, after git's filters.
std::string file_as_committed(const Workplace& root, const std::string& path);

/// For a message: the first few, and how many more there are.
std::string named_paths(const std::vector<std::string>& paths);

}  // namespace grite::harness
