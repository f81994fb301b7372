#pragma once

#include <optional>

#include "grite/commands/context.h"
#include "grite/commands/page.h"

// What `claim task` shares with the commands that end a claim and may make the next.

namespace grite {

inline constexpr Parameter kTaskId = {"id", Type::task, "ID", "The task", Occurs::once};
inline constexpr Parameter kClaimId = {
    "--claim", Type::word, "CLAIM", "Refuse unless this is still the claim; for agents that share an actor"};

/// Claims `task`, or the best ready one, on the terms of --label and --ttl. Returns `task` and `claim`.
Json claim_task(Context& context, const std::optional<TaskId>& task);
void render_claimed(const Json& data, Page& page);

/// The claim that ID and --claim name.
Held held_claim(Context& context, const TaskId& task);

}  // namespace grite
