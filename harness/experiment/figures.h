#pragma once

#include "harness/experiment/trial.h"

namespace grite::harness::experiment {

/// The command's `runs`: for each stretch of trials that differ only by seed, a row with the mean of each
/// figure, its `intervals`, and the `trials` themselves.
Json tabulate_runs(std::span<const Trial> trials);

/// A line for each run with the ends of its intervals, and a line for each trial.
std::string runs_csv(const Json& runs);
std::string trials_csv(const Json& runs);

}  // namespace grite::harness::experiment
