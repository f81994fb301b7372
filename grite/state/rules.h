#pragma once

#include <string_view>

#include "grite/state/decide.h"

// The rule for each request, and what the rules share. Callers outside this folder use `decide`.

namespace grite {

Decision rule(const State& state, const CreateRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const EditRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ClaimRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const RenewRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ReleaseRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const SweepRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const SubmitRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const CloseRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ReopenRequest& request, const Circumstances& circumstances);

/// Throws Error (not found) unless `subject` is a task.
Entry task_entry(const State& state, const Subject& subject);

/// The turn that a request under these circumstances is judged against, or null.
const Turn* heeded(const Standing& standing, const Circumstances& circumstances);

/// The refusal of `action` because of `turn`.
Collision collision_with(const Turn& turn, Action action);

Decision accept(const Subject& subject, Payload payload);
Decision refuse(const Subject& subject, Collision collision);

/// Each throws Error (bad input). `what` names the text for the user.
void check_text(std::string_view what, std::string_view text, std::size_t limit);
void check_lease(Duration ttl);

}  // namespace grite
