#pragma once

#include <optional>

#include "harness/agent/plan.h"
#include "harness/cli/workplace.h"

namespace grite::harness {

/// Claims the next task of the plan's queue, for as long as this process lives, and returns the `data` of
/// `grite claim task`. It waits while others hold tasks, since they may die, and reopens a task whose
/// submitter has not closed it in time. Nothing once no task can come. Waiting adds nothing to the log: an
/// agent with no work is not being kept from any. Throws Error and Interrupted.
std::optional<Json> claim_next(const Workplace& place, const Plan& plan);

}  // namespace grite::harness
