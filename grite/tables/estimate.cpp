#include "grite/tables/estimate.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cassert>
#include <cmath>
#include <numeric>
#include <vector>

namespace grite {

Estimate estimate(std::span<const double> samples) {
  assert(!samples.empty());
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() == 1) return {mean, mean, mean};

  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  const double t = quantile(boost::math::students_t(count - 1), 0.975);
  const double margin = t * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - margin, mean + margin};
}

Estimate proportion(std::size_t hits, std::size_t trials) {
  if (trials == 0) return {0, 0, 1};
  constexpr double kZ = 1.959964;
  const auto count = static_cast<double>(trials);
  const double share = static_cast<double>(hits) / count;
  const double pull = kZ * kZ / count;
  const double middle = (share + pull / 2) / (1 + pull);
  const double margin = kZ * std::sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull);
  return {share, hits == 0 ? 0 : middle - margin, hits == trials ? 1 : middle + margin};
}

double percentile(std::span<const double> samples, double share) {
  if (samples.empty()) return 0;
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(sorted.size())));
  return sorted[std::clamp<std::size_t>(rank, 1, sorted.size()) - 1];
}

}  // namespace grite
