#pragma once

#include <string>
#include <vector>

#include "harness/agent/plan.h"
#include "harness/cli/workplace.h"
#include "kernels/backend/backend.h"

namespace grite::harness {

/// The files whose tasks one agent has finished, and those that it gave up.
struct Shift {
  std::vector<std::string> fixed;
  std::vector<std::string> unfixed;
};

/// Works through the plan's queue in the worktree at `place`, whose files it overwrites. Whether it returns
/// or throws Error or Interrupted, it has no claim left and no child running.
Shift run_agent(const Workplace& place, const Plan& plan, const kernels::Host& host);

}  // namespace grite::harness
