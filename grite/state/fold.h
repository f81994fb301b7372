#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grite/event/event.h"
#include "grite/state/entry.h"
#include "grite/state/history.h"

namespace grite {

History history_of(std::span<const Event> events);

/// The state of a subject: a pure function of the set of its events, which must not be empty.
/// It records what was decided and reads no clock. `history` is `history_of(events)`.
Entry fold(std::span<const Event> events, const History& history);
Entry fold(std::span<const Event> events);

/// Makes `entry` what `fold` would give with `event` added, reading no other, where the event allows it:
/// it must follow all earlier events. Returns false, and changes nothing, where a whole fold is needed.
/// `event` must be new, and a default Entry stands for a subject without events.
bool extend(Entry& entry, const Event& event);
/// The same for as many of `events` as allow it, from the first on. Returns how many did.
std::size_t extend(Entry& entry, std::span<const Event* const> events);

}  // namespace grite
