#pragma once

#include <optional>

#include "grite/commands/context.h"

namespace grite {

struct CheckedOutcome {
  Outcome outcome;
  /// The run that passed, if one was needed.
  std::optional<Event> verification;
};

/// Performs a CloseRequest or a SubmitRequest, after the task's check if it needs one. A request that would
/// be refused anyway runs no check. Throws Error (check failed) if the check fails or is not defined.
CheckedOutcome perform_checked(Context& context, const Subject& task, Request request);

}  // namespace grite
