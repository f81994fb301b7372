#pragma once

#include "harness/agent/assignment.h"
#include "harness/agent/headway.h"
#include "harness/agent/plan.h"
#include "harness/agent/worktree.h"
#include "kernels/oracle/verify.h"

// The two ways to edit. Each finds the worktree reset to the task's base, with the assignment's
// start in it, and may throw Interrupted.

namespace grite::harness {

/// Runs Plan::agent_cmd, as docs/repair-agents.md says.
Proposal edit_by_command(const Workplace& place, const Worktree& worktree, const Plan& plan,
                         const Assignment& assignment);

/// Runs `mend`, or `tune`. Throws Error (environment) if the oracle cannot work.
Proposal edit_by_search(const Workplace& place, kernels::Oracle& oracle, const Plan& plan,
                        const Assignment& assignment);

/// Runs `mend` on each failing kernel of a family. What it finds, `headway` keeps; the proposal has texts
/// only if all then pass.
Proposal edit_family_by_search(const Workplace& place, kernels::Oracle& oracle, const Plan& plan,
                               const Assignment& assignment, Headway& headway);

/// Those of a plan's survey. The oracle gives up when the agent is stopped.
kernels::VerifyOptions oracle_options_of(const Plan& plan);

}  // namespace grite::harness
