#pragma once

#include <string_view>

#include "grite/state/decide.h"
#include "grite/state/path_holds.h"

// The rule for each request, and what the rules share. Callers outside this folder use `decide`.

namespace grite {

Decision rule(const State& state, const CreateRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const EditRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ClaimRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const PathClaimRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const RenewRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ReleaseRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const SweepRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const SubmitRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const CloseRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const RecordRequest& request, const Circumstances& circumstances);
Decision rule(const State& state, const ReopenRequest& request, const Circumstances& circumstances);

/// Throws Error (not found) unless `subject` is a task.
Entry task_entry(const State& state, const Subject& subject);

/// The refusal of `action` because of `turn`.
Collision collision_with(const Turn& turn, Action action);
Collision collision_with(const PathHolds::Hold& hold, Action action);

Decision accept(const Subject& subject, Payload payload);
Decision refuse(const Subject& subject, Collision collision);

/// Each throws Error (bad input). `what` names the text for the user.
void check_text(std::string_view what, std::string_view text, std::size_t limit);
void check_lease(Duration ttl);
void check_path_count(std::size_t count);

}  // namespace grite
