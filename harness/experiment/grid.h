#pragma once

#include "harness/experiment/trial.h"

namespace grite::harness::experiment {

struct GridProgress {
  std::size_t trials_ended = 0;
  /// Over all trials.
  std::size_t tasks_done = 0;
  std::size_t tasks = 0;
};

/// Runs each setting, `jobs` at a time, and returns the trials in that order. `show` is called now and then
/// and `ended` once for each trial, both in this thread; `ended` may drop what need not be kept. The first
/// failure ends all, and is thrown with its setting named. Throws Interrupted.
std::vector<Trial> run_grid(std::span<const Setting> settings, std::size_t jobs,
                            const std::function<void(const GridProgress&)>& show,
                            const std::function<void(Trial&)>& ended);

}  // namespace grite::harness::experiment
