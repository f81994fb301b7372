#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/judge/audit.h"
#include "harness/judge/family.h"
#include "harness/repair/order.h"
#include "harness/repair/progress.h"

namespace grite::harness {

/// What the judge says of one kernel.
struct Diagnosis {
  enum class Kind : std::uint8_t { right, wrong, skipped };

  Kind kind = Kind::right;
  /// The fault, or why it is skipped.
  std::string reason;
  /// For its task; or, if it is skipped, what it needs.
  std::string report;
};

/// By path from the repository's root.
using Survey = std::map<std::string, Diagnosis>;

/// The `.cu` files of the worktree's HEAD at or under `path`, which is from the root, and for the oracle its
/// kernels in Python. They count as right until they are judged, but for those that cannot be.
Survey list_kernels(const Workplace& worktree, const std::string& path, const Plan& plan);

/// Drops the real files of `families`, which are judged through their header files. For one at or under
/// `path`, those are added. Skips the kernels whose fixes the plan cannot make.
void admit_families(Survey& kernels, const std::vector<Family>& families, const std::string& path,
                    const Plan& plan);

/// What may get a task: `kernels`, with those of each family as one entry under its path.
Survey by_task(const Survey& kernels, const std::vector<Family>& families);

/// Each of these judges the kernels that count as right, on all cores, and throws Interrupted on a signal.
void survey_by_oracle(Survey& survey, const Workplace& worktree, const Plan& plan, Progress& progress);
/// One check runs in each worktree at a time, on files as committed.
void survey_by_check(Survey& survey, const std::vector<Workplace>& worktrees, const std::string& name,
                     const PinnedCheck& check, Progress& progress);

}  // namespace grite::harness
