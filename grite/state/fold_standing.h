#pragma once

#include "grite/state/entry.h"
#include "grite/state/hindsight.h"

namespace grite {

/// Applies the next event in order to who has the subject. docs/format.md states the rules.
void apply_to_standing(Standing& standing, const Event& event, Hindsight& hindsight);

/// The event that must be confirmed for this provisional turn to pass its gate, as a Loss to nobody yet.
Loss stake_of(const Turn& provisional);

}  // namespace grite
