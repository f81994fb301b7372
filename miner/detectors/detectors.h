#pragma once

#include "miner/detectors/modes.h"

// Each is in the file named for its mode, and has a row in modes.cpp.

namespace grite::miner {

Detector find_race_to_close;
Detector find_lock_starvation;
Detector find_conflicting_edit;
Detector find_redundant_rediscovery;
Detector find_duplicate_task;
Detector find_double_claim;
Detector find_abandoned_claim;
Detector find_zombie_write;
Detector find_claim_churn;
Detector find_convoy;
Detector find_deadlock;
Detector find_premature_close;

/// Whether the holder left the claim for others to clear away.
bool is_abandoned(const Hold& hold, const Thresholds& thresholds);

}  // namespace grite::miner
