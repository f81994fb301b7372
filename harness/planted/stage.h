#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/lab/lab.h"
#include "harness/planted/episode.h"

namespace grite::harness::planted {

using StepsDone = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// Plays the episodes, shuffled into each other by `seed`, in four new clones of `lab`, and returns the one
/// log that results, as `grite export --format jsonl` writes it. The faults' subjects then hold the tasks'
/// ids. Throws Error if a step does not end as its script says, or Interrupted.
std::string play(std::vector<Episode>& episodes, const Lab& lab, std::uint64_t seed,
                 const StepsDone& progress = {});

/// The `findings` of `grite mine` in `log`. `--long-wait` is kLongWait; `flags` may set the other thresholds.
Json mine_log(const Lab& lab, const std::string& log, const Words& flags = {});

}  // namespace grite::harness::planted
