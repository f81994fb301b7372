#pragma once

#include <optional>

#include "kernels/oracle/harness.h"
#include "kernels/oracle/problems.h"

namespace grite::kernels {

/// What running cases of one kernel takes. Any thread may use it.
struct Rig {
  Harness harness;
  Backend& backend;
  Problems& problems;

  /// The plan of a verdict on this back end. It refers to `harness`.
  CasePlan plan(std::optional<std::size_t> cases, std::uint64_t seed) const;
};

/// Throws Error (bad input) for a number of cases that no verdict takes.
void check_case_count(std::optional<std::size_t> cases);

}  // namespace grite::kernels
