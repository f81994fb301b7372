#pragma once

#include <cstddef>

#include "harness/tune/tune.h"
#include "kernels/timing/bench.h"

namespace grite::harness {

/// The least speed-up that counts.
constexpr double kLeastSpeedup = 1.02;

/// How kernel `index` of `measured` did beside the first. It has won if the whole interval of its speed-up is
/// over 1, and the median at least `least_speedup`.
Contest read_contest(const kernels::Timetable& measured, std::size_t index,
                     double least_speedup = kLeastSpeedup);

/// `contest`, on a bench that is awake.
Contest hold_contest(kernels::Bench& bench, const kernels::KernelFile& incumbent,
                     const kernels::KernelFile& candidate, const kernels::VerifyOptions& options,
                     double least_speedup = kLeastSpeedup);

}  // namespace grite::harness
