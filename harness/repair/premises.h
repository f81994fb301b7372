#pragma once

#include <string>

#include "grite/commands/context.h"
#include "harness/repair/survey.h"

// What a run needs of the user's repository. Each throws an Error that says what is missing.

namespace grite::harness {

/// Its root, with the run's actor and back end.
Workplace repository_of(Context& context, const Plan& plan);

std::string head_of(const Workplace& repository);

/// `.` for the root itself.
std::string path_from_root(const Workplace& repository, const std::filesystem::path& target);

void refuse_without_kernels(const Workplace& repository, const Survey& kernels, const std::string& path);

/// The user's check as an agent's worktree will find it.
PinnedCheck pinned_check(const Workplace& worktree, const std::string& name);

/// Joining a log is for good, so a run joins only the remote that the repository would.
void refuse_other_log_remote(const Settings& settings, const std::string& remote);

/// Lists the kernels under `path` that are not committed as skipped, and warns of uncommitted changes there
/// and in what the surveyed families read.
void note_uncommitted(Context& context, const Workplace& repository, const std::string& path,
                      const std::vector<Family>& families, Survey& survey);

}  // namespace grite::harness
