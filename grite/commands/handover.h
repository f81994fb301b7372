#pragma once

#include "grite/commands/context.h"
#include "grite/commands/page.h"

// What those who had a task before have left for the next, so that nobody finds the same thing out twice.

namespace grite {

/// `last_holder`, `notes`, `reopened_submit`, `failed_checks` and `imported`: the newest few, oldest first.
/// Null when there is nothing to hand over. It reads the view, so it may not be called within a read.
Json handover(Context& context, const Entry& entry);

/// Shows what `handover` returned, if that is not null.
void render_handover(const Json& data, Page& page);

}  // namespace grite
