#pragma once

#include <span>
#include <vector>

namespace grite::kernels {

/// A median and its confidence interval.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// The fewest samples that give a 99% interval.
constexpr unsigned kLeastSamples = 8;

/// With an interval of at least 99%, from order statistics, so it assumes no distribution. It is unbounded
/// for fewer than kLeastSamples. There must be one at least.
Estimate estimate_median(std::vector<double> samples);

/// How many times quicker `after` is, from the ratio in each round. That cancels what drifts.
Estimate estimate_speedup(std::span<const double> before, std::span<const double> after);

}  // namespace grite::kernels
