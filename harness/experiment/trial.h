#pragma once

#include <functional>

#include "grite/base/time.h"
#include "harness/experiment/arm.h"
#include "harness/lab/lab.h"

namespace grite::harness::experiment {

/// One arm, one team, one pool, one seed, run until every task was done.
struct Trial {
  Setting setting;
  Audit audit;
  /// From joining to the last sync.
  Traffic traffic;
  /// Summed over the agents, for the same stretch.
  Duration in_tracker{};
  std::int64_t crashes = 0;
};

/// Is told after each round how many tasks are done. It may throw, to end the trial.
using RoundWatcher = std::function<void(std::size_t done)>;

/// Leaves no file and no process behind. Any thread may call. Throws Error, or Interrupted.
Trial run_trial(const Setting& setting, const RoundWatcher& watch);

}  // namespace grite::harness::experiment
