#pragma once

#include "grite/engine/exchange.h"

namespace grite {

/// Whether the clone has a provisional event of its own that is neither confirmed nor withdrawn.
bool has_unconfirmed(const View& view, Keyring& keyring);

/// Settles the exchange, then takes each of the clone's provisional events to its gate. One that has lost is
/// withdrawn by a collision, and a notice is left for its author.
void confirm_all(Exchange& exchange);

}  // namespace grite
