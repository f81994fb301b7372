#pragma once

#include <cstddef>

#include "grite/commands/encoder.h"
#include "grite/view/view.h"
#include "miner/board/sieve.h"

// What the page shows; page/link.js states the shapes. All is read from the view each time, so nothing that
// it has ceased to show lingers here.

namespace grite::board {

/// The whole page. The columns and the claims count all that pass `sieve`, and hold the first `limit`.
Json encode_board(const View& view, const Encoder& encoder, const Sieve& sieve, std::size_t limit);

/// One task, with what it waits for, its newest comments and its newest events.
/// Throws Error: not found, or bad input.
Json encode_details(const View& view, const Encoder& encoder, std::string_view task);

}  // namespace grite::board
