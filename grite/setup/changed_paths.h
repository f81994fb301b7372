#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grite/host/repository.h"
#include "grite/state/glob.h"

// What a commit or an edit is about to change, from the root of the worktree. Failures throw Error.

namespace grite {

/// Both sides of a rename. In a merge, only what differs from every parent. A relative GIT_INDEX_FILE starts
/// at the root, as it does for git.
std::vector<Glob> staged_paths(const Repository& repository, const Environment& env);

/// Each name by which a write to one of the absolute `files` reaches a worktree of this clone: as it is
/// spelled, and through symbolic links. A file that lies elsewhere has none. It need not exist.
std::vector<Glob> edited_paths(const Repository& repository, const Environment& env,
                               const std::vector<std::filesystem::path>& files);

/// The absolute `path` with every symbolic link resolved, even a last one whose target is missing.
std::filesystem::path link_target(std::filesystem::path path);

}  // namespace grite
