#pragma once

#include <vector>

#include "grite/state/state.h"

namespace grite {

/// A task waits for its blockers, for its children, and for the blockers that it inherits from its ancestors.
/// Returns the cycles of that relation, and of parents alone, that are reached from `starts`: one for each
/// knot, as the tasks along it. Closed tasks take part only with `with_closed`. Linear in what it reaches.
std::vector<std::vector<TaskId>> find_cycles(const State& state, const std::vector<TaskId>& starts,
                                             bool with_closed);

}  // namespace grite
