#include "kernels/study/measure.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace grite::kernels {
namespace {

constexpr double kCloseRelative = 1e-2;
constexpr double kCloseAbsolute = 1e-5;

double rounded_to(Element element, double value) {
  std::array<std::byte, sizeof(double)> cell{};
  store(element, cell.data(), 0, value);
  return load(element, cell.data(), 0);
}

}  // namespace

Measurement measure_outputs(const Observation& seen, const Problem& problem) {
  Measurement result;
  for (std::size_t output = 0; output < seen.outputs.size(); ++output) {
    const auto& [element, bytes] = seen.outputs[output];
    const std::vector<Expected>& expected = problem.outputs[output];
    const Comparison bounded = compare(element, bytes, expected, Filling::nan);
    result.is_within_bounds &= bounded.wrong.empty() && bounded.unwritten.empty();
    result.elements += expected.size();
    result.unjudged += bounded.unjudged;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const double wanted = rounded_to(element, expected[i].value);
      const double got = load(element, bytes.data(), i);
      const double distance = std::isfinite(got - wanted) ? std::abs(got - wanted) : INFINITY;
      result.error = std::max(result.error, distance);
      result.is_close &= got == wanted || (std::isfinite(distance) &&
                                           distance <= kCloseAbsolute + kCloseRelative * std::abs(wanted));
    }
  }
  return result;
}

}  // namespace grite::kernels
