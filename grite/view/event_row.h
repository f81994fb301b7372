#pragma once

#include "grite/event/event.h"
#include "grite/view/database.h"

namespace grite {

/// The row's first two columns are an event's line and its id. Throws DamagedView.
Event event_in(const Query& row);

}  // namespace grite
