#pragma once

#include <optional>
#include <string>

#include "harness/agent/plan.h"
#include "harness/agent/worktree.h"

// A fix is submitted, which verifies it, then landed, then closed. So nothing lands unverified, and nothing
// is closed before it has landed. After a kill in between, the task is reopened and its next holder starts
// again with the same text.

namespace grite::harness {

struct Ruling {
  /// The id of the verification that passed, or empty.
  std::string verification;
  /// Otherwise why none did.
  std::string fault;
  /// The check would fail this text again: it did not just run out of time or lack a tool.
  bool conclusive = false;
  /// The agent holds the claim no longer.
  bool claim_ended = false;
};

/// Submits the worktree, whose HEAD is `commit`, under the task's own check whatever has been done to the
/// task or the config. Throws Interrupted.
Ruling submit_fix(const Workplace& place, const Worktree& worktree, const Plan& plan, const RepairTask& task,
                  const std::string& commit);

/// Lands what was submitted, and closes the task.
void deliver_fix(const Workplace& place, const Worktree& worktree, const Plan& plan, const RepairTask& task,
                 const std::string& commit, const std::string& verification);

/// The files as they were submitted by a holder that never closed the task, if this clone can get them.
/// `shown` is the `data` of `grite task show`.
std::optional<Texts> undelivered_fix(const Worktree& worktree, const Plan& plan, const RepairTask& task,
                                     const Json& shown);

/// The files as the branch has them, if a verification on the task backs that: a fix of some of a family.
std::optional<Texts> landed_fix(const Worktree& worktree, const Plan& plan, const RepairTask& task,
                                const Json& shown);

/// Reopens the task if somebody has closed it with no fix on the branch.
void reopen_if_unfixed(const Workplace& place, const Worktree& worktree, const Plan& plan,
                       const RepairTask& task);

}  // namespace grite::harness
