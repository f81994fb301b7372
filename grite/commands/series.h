#pragma once

#include "grite/commands/arguments.h"
#include "grite/commands/reply.h"
#include "grite/view/view.h"

namespace grite {

/// `tasks`: those that pass the filter.
Series task_series(TaskFilter filter, std::function<Json(const Entry&)> encode_task);

/// `events`: those that pass the filter.
Series event_series(EventFilter filter, std::function<Json(const Event&)> encode_event);

/// One row a line.
Document json_lines(Series series);

constexpr Parameter kKindFilter = {"--kind", Type::word, "KIND", "Only those of this kind, such as `claim`",
                                   Occurs::any};
/// The values of kKindFilter. Throws Error (bad input) for one that is no kind of event.
std::vector<std::string> kinds_given(const Arguments& args);

}  // namespace grite
