#pragma once

#include "grite/host/repository.h"
#include "grite/setup/plan.h"

namespace grite {

/// `guard` before a commit and `close --merged` after a merge, wherever git looks for this worktree's hooks.
/// A hook that is there runs as before.
void plan_git_hooks(Plan& plan, const Repository& repository, const Environment& env);

}  // namespace grite
