#pragma once

#include "grite/state/entry.h"
#include "grite/state/hindsight.h"

namespace grite {

/// Applies the next event in order to what a task says: its fields, sets and comments.
void apply_to_task(Entry& entry, const Event& event, Hindsight& hindsight);

}  // namespace grite
