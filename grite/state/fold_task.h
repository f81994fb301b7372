#pragma once

#include "grite/state/entry.h"
#include "grite/state/hindsight.h"
#include "grite/state/set_edits.h"

namespace grite {

/// Applies the next event in order to what a task says: its fields, sets and comments. Changes to the sets
/// go to `sets`, which the caller settles after the last event.
void apply_to_task(Entry& entry, TaskSets& sets, const Event& event, Hindsight& hindsight);

}  // namespace grite
