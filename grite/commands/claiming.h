#pragma once

#include <optional>

#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/presence/site.h"

// What `claim task` shares with the commands that end a claim and may make the next.

namespace grite {

inline constexpr Parameter kTaskId = {"id", Type::task, "ID", "The task", Occurs::once};
inline constexpr Parameter kClaimId = {
    "--claim", Type::word, "CLAIM", "Refuse unless this is still the claim; for agents that share an actor"};

inline constexpr Parameter kClaimLease = {"--ttl", Type::lease, "DURATION",
                                          "How long the lease lasts (default: grite.ttl, else 2h)"};
inline constexpr Parameter kClaimWait = {"--wait", Type::patience, "DURATION",
                                         "Queue for it, for this long or without limit"};
inline constexpr Parameter kClaimPid = {
    "--pid", Type::count, "PID", "Renew the claim while this process lives, and release it when it ends"};

Site site_of(Context& context);

/// Throws Error (environment) where no claim can be tied to a process.
void require_pid_space();

/// For a command that writes before it claims, to call first: it judges --pid, and leaves the daemon if the
/// claim may have to.
void prepare_later_claim(Context& context);

/// The lease of --ttl, and where the caller works.
ClaimTerms claim_terms(Context& context);

/// Performs a ClaimRequest or a PathClaimRequest in its turn, as --wait and --pid say. A refusal throws.
Outcome make_claim(Context& context, Request request);

/// Claims `task`, or the best ready one, on the terms of --label, --ttl, --wait and --pid. Returns `task`,
/// `claim` and `handover`.
Json claim_task(Context& context, const std::optional<TaskId>& task);
void render_claimed(const Json& data, Page& page);

/// The claim that ID and --claim name.
Held held_claim(Context& context, const TaskId& task);

}  // namespace grite
