#pragma once

#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"

namespace grite {

/// `close --merged`. A task that another closed or claimed meanwhile is left alone.
Reply close_merged(Context& context);
void render_merged(const Json& data, Page& page);

}  // namespace grite
