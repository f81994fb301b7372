#pragma once

#include "grite/base/json_fwd.h"
#include "grite/view/view.h"

// Tasks and their events in the shapes of the Rust grite.

namespace grite {

Json encode_issue(const Entry& entry);

/// The events that have a kind there, oldest first. One that made several changes appears once for each.
Json encode_issue_events(const View& view, const TaskId& task);

}  // namespace grite
