#pragma once

#include "grite/base/json_fwd.h"
#include "grite/commands/page.h"

namespace grite {

/// Shows the data of `task show`.
void render_task_page(const Json& data, Page& page);

}  // namespace grite
