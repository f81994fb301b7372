#include "harness/agent/landing.h"

#include <fmt/format.h>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "harness/cli/git.h"
#include "harness/cli/stop.h"
#include "harness/judge/audit.h"

namespace grite::harness {
namespace {

/// Each worktree has its own.
constexpr const char* kFetchedTip = "refs/worktree/grite-repair-tip";
/// A failure while the branch stands still is no lost race. The pauses between so many add up to 3 seconds.
constexpr int kMostRefusals = 6;
constexpr Duration kFirstPause{100};

std::string ref_of(const Plan& plan) {
  return "refs/heads/" + plan.branch;
}

ProcessResult swap_branch(const Workplace& git, const Plan& plan, const std::string& from,
                          const std::string& to) {
  if (plan.remote.empty()) return git.try_git({"update-ref", "-m", "grite repair", ref_of(plan), to, from});
  return git.try_git({"push", "-q", "--no-verify", "--no-follow-tags", "--no-signed",
                      "--recurse-submodules=no", fmt::format("--force-with-lease={}:{}", ref_of(plan), from),
                      "--", plan.remote, to + ":" + ref_of(plan)});
}

}  // namespace

std::optional<std::string> branch_tip(const Workplace& git, const Plan& plan) {
  if (!plan.remote.empty()) {
    git.git({"fetch", "-q", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules",
             "--refmap=", "--", plan.remote, fmt::format("+{}:{}", ref_of(plan), kFetchedTip)});
  }
  return object_named(git, plan.remote.empty() ? ref_of(plan) : kFetchedTip);
}

void land(const Workplace& git, const Plan& plan, const Original& original, const std::string& commit,
          const std::string& message) {
  std::optional<std::string> tip = branch_tip(git, plan);
  const Words paths = original.paths();
  for (int refusals = 0;;) {
    const std::string parent = tip.value_or(original.base);
    const std::string tree = tree_with_paths(git, parent, commit, {paths.begin(), paths.end()});
    if (tree == git.git_line({"rev-parse", parent + "^{tree}"})) return;
    const std::string fix = git.git_line({"commit-tree", "--no-gpg-sign", "-p", parent, tree}, message);
    const ProcessResult swapped = swap_branch(git, plan, tip.value_or(""), fix);
    if (swapped.ok()) return;

    const std::optional<std::string> expected = std::exchange(tip, branch_tip(git, plan));
    refusals = tip == expected ? refusals + 1 : 0;
    if (refusals == kMostRefusals) {
      throw Error(Exit::environment,
                  fmt::format("the fix of {} cannot land on {}: {}", original.path, plan.branch,
                              mask_secrets(trim(swapped.err))),
                  "mend that, and run `grite repair` again");
    }
    if (refusals > 0) rest(kFirstPause * (1 << (refusals - 1)));
  }
}

}  // namespace grite::harness
