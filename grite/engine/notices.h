#pragma once

#include <optional>
#include <vector>

#include "grite/event/event.h"
#include "grite/log/store.h"

// Collisions that withdrew a provisional event wait here until their author, and a sync, have shown them.

namespace grite {

/// The caller holds the store lock.
void post_notices(Store& store, const std::vector<Event>& collisions);

/// As Engine::take_losses. The caller does not hold the store lock.
std::vector<Event> take_notices(Store& store, const std::optional<ActorId>& actor);

}  // namespace grite
