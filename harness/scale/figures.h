#pragma once

#include <span>
#include <string>

#include "grite/base/json_fwd.h"
#include "harness/scale/fleet.h"

namespace grite::harness {

/// One row of the table, from the runs of `plan` with different seeds. Waits are pooled; the interval of
/// pushes a claim is over the runs.
Json scale_row(const FleetPlan& plan, std::span<const FleetCosts> runs);

std::string scale_csv(const Json& rows);
std::string scale_svg(const Json& rows);

}  // namespace grite::harness
