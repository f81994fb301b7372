#pragma once

#include <optional>
#include <string>

#include "harness/agent/plan.h"
#include "harness/cli/workplace.h"
#include "harness/judge/conventions.h"

// The branch of fixes. `git` is Worktree::git. Nothing here touches a checkout.

namespace grite::harness {

/// The branch's commit, fetched now if it is on a remote. Nothing if a local branch is gone.
std::optional<std::string> branch_tip(const Workplace& git, const Plan& plan);

/// Adds one commit that gives the branch the file of `commit`, unless it has that already. Any number of
/// agents may call at once. Throws Error (environment) if the branch refuses it, and Interrupted.
void land(const Workplace& git, const Plan& plan, const Original& original, const std::string& commit,
          const std::string& message);

}  // namespace grite::harness
