#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/host/repository.h"
#include "grite/os/process.h"

namespace grite {

/// What the file of a symbolic ref starts with.
constexpr std::string_view kSymbolicMark = "ref: ";

/// Runs `git ARGS` at the root of the worktree. A status other than 0 is the caller's to judge.
ProcessResult git(const Repository& repository, const Environment& env, std::vector<std::string> args);

/// What it prints, trimmed. Nothing if it fails.
std::optional<std::string> git_line(const Repository& repository, const Environment& env,
                                    std::vector<std::string> args);

/// What `git` runs, for a caller that has input or variables to add.
ProcessSpec git_spec(const Repository& repository, const Environment& env, std::vector<std::string> args);

/// Throws Error (environment) if a signal ended it, since its silence then says nothing.
ProcessResult unless_killed(ProcessResult result);

/// Whether it is a whole SHA-1 or SHA-256 id.
bool is_object_id(std::string_view text);

/// The branch that is checked out, less `refs/heads/`. Nothing when HEAD is detached.
std::optional<std::string> current_branch(const Repository& repository, const Environment& env);

/// The full id of HEAD's commit. Nothing before the first commit.
std::optional<std::string> head_commit(const Repository& repository, const Environment& env);

/// The full name of the ref that stands for the default branch: what the HEAD of `remote` points to, else a
/// `main` or `master` of that remote, else a local one. Nothing if there is none of these.
std::optional<std::string> default_branch(const Repository& repository, const Environment& env,
                                          const std::string& remote = "origin");

}  // namespace grite
