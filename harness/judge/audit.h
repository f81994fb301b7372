#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "grite/base/time.h"
#include "harness/cli/workplace.h"
#include "harness/judge/conventions.h"

// Whether a fix is what the log says it is. It needs only the log, BASE and the branch, so any clone can
// tell.

namespace grite::harness {

/// A user's check as the run surveyed with it. An agent can write every place that defines one, so a
/// verification counts only if it ran this. The built-in checks need no pin.
struct PinnedCheck {
  std::string command;
  /// Run it again on a fresh checkout of the fix, out of reach of ignored files and of the index's flags.
  bool rerun = true;
  Duration timeout = std::chrono::minutes(10);
};

struct Audit {
  /// The id of the verification that backs the file, or empty.
  std::string verification;
  /// Otherwise why none does, as a clause.
  std::string fault;

  bool backed() const { return !verification.empty(); }
};

/// Whether the task's file, as the commit `tip` has it, is a fix. It is if a verification on the task
///  - passed, by the check and argument that the task was created with,
///  - from the source `built-in`, or with the pinned command,
///  - and its `tree` is exactly BASE with that file in place of the original. So verify in a worktree that is
///    reset to BASE and clean but for the file. That tree's objects need not be in this clone.
/// `shown` is the `data` of `grite task show`. Whether the task is closed plays no part: after a crash
/// between landing and closing it is backed and open, and the next holder may close it.
/// With an empty pin, any command will do that is not the worktree's own; that is for an agent, not the run.
Audit audit(const Workplace& place, const Json& shown, const std::string& tip, const PinnedCheck& pin = {});

/// A commit in this clone whose version of the task's file is backed, for a fix that `branch` has lost since
/// it landed. It looks at the branch's reflog, and at the commits that were verified.
std::optional<std::string> lost_fix(const Workplace& place, const Json& shown, const std::string& branch,
                                    const PinnedCheck& pin);

/// Restores the task's check, and then reopens it with `fault` as a comment if it is closed or submitted.
/// Safe to repeat, also after a crash half-way.
void reopen_unbacked(const Workplace& place, const RepairTask& task, const std::string& fault);

/// What `commit` has at the original's paths: the same for two commits just if those files are.
std::string entries_at(const Workplace& place, const std::string& commit, const Original& original);

/// The paths in which `tip` differs from `base`, other than `backed`.
std::vector<std::string> stray_paths(const Workplace& place, const std::string& base, const std::string& tip,
                                     const std::set<std::string>& backed);

/// The tree of `base` with only those `paths` taken from `tip`: what a branch should hold.
std::string tree_with_paths(const Workplace& place, const std::string& base, const std::string& tip,
                            const std::set<std::string>& paths);

}  // namespace grite::harness
