#pragma once

#include "grite/state/entry.h"

namespace grite {

using Digest = Id<struct DigestTag, 32>;

/// A hash of what the fold says of a task, or of who has another subject; zero if there is nothing to say.
/// Refusals, and all that depends on a clone's clock, are left out. The log's digest is the XOR of them all.
Digest digest_of(const Entry& entry);

Digest operator^(Digest a, const Digest& b);

}  // namespace grite
