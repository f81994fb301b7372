#pragma once

#include <span>

#include "grite/engine/exchange.h"
#include "grite/engine/job.h"

namespace grite {

/// Answers each job at its gate, with one push for all that can go together.
/// A yes is given only once the gate has the events, and a no only after a fetch.
void serve_at_gates(Exchange& exchange, std::span<Job* const> jobs);

}  // namespace grite
