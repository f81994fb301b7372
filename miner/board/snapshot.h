#pragma once

#include <cstddef>

#include "grite/commands/encoder.h"
#include "grite/view/view.h"
#include "miner/board/sieve.h"

// What the page shows; page/link.js states the shapes. All is read from the view each time, so nothing that
// it has ceased to show lingers here.

namespace grite::board {

/// `columns`, `claims` and `labels`. Each list counts all that pass `sieve`, and holds the first `limit`.
Json encode_tasks(const View& view, const Encoder& encoder, const Sieve& sieve, std::size_t limit);

/// `timeline`, of the newest 2,000 events and the claims that still stand, and the newest 50 `collisions`.
Json encode_activity(const View& view, Timestamp now, const Sieve& sieve);

/// One task, with what it waits for, its newest comments and its newest events.
/// Throws Error: not found, or bad input.
Json encode_details(const View& view, const Encoder& encoder, std::string_view task);

}  // namespace grite::board
