#pragma once

#include "grite/commands/clone.h"
#include "grite/commands/invocation.h"

namespace grite {

/// Runs one command line, writes its result or its error to the console, and returns the exit code.
/// Any number of threads may call at once with the same `clones`.
/// The one exception that it lets out is NeedsOwnProcess.
int run(const Invocation& invocation, Clones& clones);

}  // namespace grite
