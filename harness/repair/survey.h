#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/judge/audit.h"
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

/// The `.cu` files of `commit` at or under `path`, which is from the root. They count as right until they are
/// judged, but for those that cannot be.
Survey list_kernels(const Workplace& repository, const std::string& commit, const std::string& path);

/// Each of these judges the kernels that count as right, on all cores, and throws Interrupted on a signal.
void survey_by_oracle(Survey& survey, const Workplace& worktree, const Plan& plan, Progress& progress);
/// One check runs in each worktree at a time, on files as committed.
void survey_by_check(Survey& survey, const std::vector<Workplace>& worktrees, const std::string& name,
                     const PinnedCheck& check, Progress& progress);

}  // namespace grite::harness
