#pragma once

#include <span>

#include "miner/trace/intake.h"

namespace grite::miner {

/// Fills the titles and the other lists of a trace whose steps are laid out. `slots` has each step's record.
void narrate(const Intake& intake, std::span<const Slot> slots, Trace& trace);

}  // namespace grite::miner
