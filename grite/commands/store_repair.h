#pragma once

#include "grite/commands/context.h"
#include "grite/log/repair.h"

namespace grite {

/// Mends the store from its intact commits, the remote and the view, and changes nothing in a sound one. It
/// needs neither a head nor an actor. If it mends anything it stops the daemon, which remembers the store as
/// it was.
RepairReport repair_store(Context& context);

}  // namespace grite
