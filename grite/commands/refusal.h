#pragma once

#include <string>
#include <vector>

#include "grite/base/error.h"
#include "grite/view/view.h"

// Puts the engine's "no" into words.

namespace grite {

/// The shortest prefix, of 8 digits or more, that names only this task. Any other subject stays whole.
std::string short_id(const View& view, const Subject& subject);

/// The conflict, or the check that has not passed, that a `collision` event records.
Error refusal(const View& view, const Event& event, Timestamp now);

/// Why no task with all of `labels` can be handed out.
Error nothing_ready(const View& view, const std::vector<std::string>& labels, Timestamp now);

/// `offline claim of 4f2a91c0 "Title" lost to agent-3`, for a collision that withdraws a provisional event.
std::string describe_loss(const View& view, const Event& event);

/// The facts of a `collision` event.
Json encode_collision(const View& view, const Event& event);

Json encode(const Counts& counts);

}  // namespace grite
