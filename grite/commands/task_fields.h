#pragma once

#include "grite/commands/context.h"

namespace grite {

inline constexpr Parameter kBodyFile = {"--body-file", Type::file, "FILE",
                                        "Read --body from this file, or - for standard input"};

/// The text of --body, or that of --body-file without the line feeds at its end.
std::optional<std::string> body_given(Context& context);

/// Those of --title, --body, --priority, --parent, --check and --check-arg that were given.
/// An empty --parent stands for none.
Fields fields_given(Context& context);

/// The tasks that --blocked-by names, each once.
std::vector<TaskId> blockers_given(Context& context);

}  // namespace grite
