#pragma once

#include <span>
#include <string>
#include <vector>

#include "grite/base/json_fwd.h"
#include "kernels/study/runs.h"
#include "kernels/study/subjects.h"

// Which cases the studies need, and their tables. docs/kernel-studies.md defines the columns.

namespace grite::kernels {

struct StudyDesign {
  bool compares_oracles = false;
  /// The strategies on whose cases the three tolerances are compared, and those that are compared themselves.
  std::vector<std::string> tolerance_strategies;
  std::vector<std::string> compared_strategies;
  std::uint64_t seed = 1;
};

/// One for each subject. A case that two studies need is there once.
std::vector<Assignment> assign(const StudyDesign& design, std::span<const Subject> subjects);

/// A finished study. `runs` are in the order of `subjects`.
struct StudyResults {
  StudyDesign design;
  std::vector<Subject> subjects;
  std::vector<KernelRuns> runs;
};

// Each is an object of tables: arrays of flat rows. All have `summary` and `kernels`.
Json oracle_tables(const StudyResults& results);
/// Also `tolerances`. Only cases that all three judges can judge count.
Json tolerance_tables(const StudyResults& results);
Json strategy_tables(const StudyResults& results);

}  // namespace grite::kernels
