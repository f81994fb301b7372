#pragma once

#include <memory>

#include "grite/client/protocol.h"
#include "grite/daemon/visit.h"

namespace grite {

/// Runs the client's command and answers it, or tells it to run the command itself. If the client has gone
/// before it could be told, the claims that it won are released. Throws Error if that fails.
std::shared_ptr<const Visit> serve_command(FrameSocket& link, Hello hello, Clones& clones);

}  // namespace grite
