#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "grite/presence/queue.h"
#include "grite/state/decide.h"
#include "grite/view/view.h"

// What the view says of a claim that waits. Nothing here reads a clock or writes.

namespace grite {

/// Whether a claim that cannot be served now may be later.
enum class Prospect : std::uint8_t {
  none,        ///< Not unless someone creates, reopens or edits a task.
  unattended,  ///< Once others take up work that is ready, and that nobody holds.
  underway,    ///< Something is held or submitted that could free or unblock what it wants.
};

Prospect prospect_of(const View& view, const Request& request, Timestamp now);

/// The first of `tickets` that could be served now, and would take what `request` would. `decision` is the
/// acceptance of `request`.
std::optional<Ticket> first_rival(const View& view, const std::vector<Ticket>& tickets,
                                  const Request& request, const Decision& decision,
                                  Circumstances circumstances);

/// When the first live lease runs out.
std::optional<Timestamp> next_expiry(const View& view, Timestamp now);

}  // namespace grite
