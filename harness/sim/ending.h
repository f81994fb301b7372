#pragma once

#include <memory>
#include <vector>

#include "harness/sim/process.h"

namespace grite::harness::sim {

/// With no more faults and no push on its way, syncs the clones in turn and checks what must hold at rest.
/// `processes` has a live one for each clone, in order.
void check_ending(Fleet& fleet, const std::vector<std::shared_ptr<Process>>& processes);

}  // namespace grite::harness::sim
