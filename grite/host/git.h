#pragma once

#include <optional>
#include <string>
#include <vector>

#include "grite/host/repository.h"
#include "grite/os/process.h"

namespace grite {

/// Runs `git ARGS` at the root of the worktree. A status other than 0 is the caller's to judge.
ProcessResult git(const Repository& repository, const Environment& env, std::vector<std::string> args);

/// What `git` runs, for a caller that has input or variables to add.
ProcessSpec git_spec(const Repository& repository, const Environment& env, std::vector<std::string> args);

/// The branch that is checked out, less `refs/heads/`. Nothing when HEAD is detached.
std::optional<std::string> current_branch(const Repository& repository, const Environment& env);

/// The full id of HEAD's commit. Nothing before the first commit.
std::optional<std::string> head_commit(const Repository& repository, const Environment& env);

/// The full name of the ref that stands for the default branch: what the HEAD of `remote` points to, else a
/// `main` or `master` of that remote, else a local one. Nothing if there is none of these.
std::optional<std::string> default_branch(const Repository& repository, const Environment& env,
                                          const std::string& remote = "origin");

/// Throws Error (environment) if a signal ended it, since its silence then says nothing.
ProcessResult unless_killed(ProcessResult result);

}  // namespace grite
