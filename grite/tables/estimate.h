#pragma once

#include <cstddef>
#include <span>

namespace grite {

struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// The mean of independent samples, at least one, and its 95% interval by Student's t. One sample gives no
/// interval: `low` and `high` are then the mean.
Estimate estimate(std::span<const double> samples);

/// `hits` of `trials` as a share, and its 95% interval by Wilson's score. No trials give 0, from 0 to 1.
Estimate proportion(std::size_t hits, std::size_t trials);

/// The smallest sample that at least `share` of them do not exceed. 0 if there are none.
double percentile(std::span<const double> samples, double share);

}  // namespace grite
