#include "kernels/timing/estimate.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace grite::kernels {

Estimate estimate_median(std::vector<double> samples) {
  constexpr double kEachTail = 0.005;
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const double median = (samples.at(count / 2) + samples[(count - 1) / 2]) / 2;
  // How many samples lie below the true median is binomial.
  std::size_t rank = 0;
  double log_chance = -static_cast<double>(count) * std::log(2.0);
  for (double tail = std::exp(log_chance); tail <= kEachTail; tail += std::exp(log_chance)) {
    log_chance += std::log(static_cast<double>(count - rank) / static_cast<double>(rank + 1));
    ++rank;
  }
  if (rank == 0) return {median, 0, std::numeric_limits<double>::infinity()};
  return {median, samples[rank - 1], samples[count - rank]};
}

Estimate estimate_speedup(std::span<const double> before, std::span<const double> after) {
  std::vector<double> ratios(std::min(before.size(), after.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = before[i] / after[i];
  return estimate_median(std::move(ratios));
}

}  // namespace grite::kernels
