#pragma once

#include "grite/base/json_fwd.h"
#include "grite/view/view.h"
#include "miner/board/sieve.h"

// What happened lately to the subjects that pass a sieve. The name of any actor involved counts as their
// text.

namespace grite::board {

/// The report's timeline of the newest 2,000 events, and of up to 200 older claims that still stand.
Json encode_timeline(const View& view, Timestamp now, const Sieve& sieve);

/// Those among the newest 50, newest first.
Json recent_collisions(const View& view, const Sieve& sieve);

}  // namespace grite::board
