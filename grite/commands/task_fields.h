#pragma once

#include "grite/commands/context.h"

namespace grite {

/// Those of --title, --body, --priority, --parent, --check and --check-arg that were given.
/// An empty --parent stands for none.
Fields fields_given(Context& context);

/// The tasks that --blocked-by names, each once.
std::vector<TaskId> blockers_given(Context& context);

}  // namespace grite
