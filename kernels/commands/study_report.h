#pragma once

#include "grite/base/json_fwd.h"
#include "grite/commands/page.h"

namespace grite::kernels {

/// Shows the `data` of `kernel study`, with whichever of the three studies it has.
void render_study(const Json& data, Page& page);

}  // namespace grite::kernels
