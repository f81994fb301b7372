#include "kernels/study/tolerances.h"

#include <algorithm>
#include <array>

#include "grite/tables/estimate.h"

namespace grite::kernels {
namespace {

struct HandSet {
  std::string_view op;
  double f32;
  double f16;
};

constexpr HandSet kCommonestHandSet{"", 1e-4, 5e-2};
constexpr std::array<HandSet, 5> kOtherHandSets{{{"relu", 1e-5, 1e-3},
                                                 {"leaky_relu", 1e-5, 1e-3},
                                                 {"softmax", 1e-5, 2e-2},
                                                 {"matmul", 5e-2, 5e-2},
                                                 {"attention", 1e-3, 5e-2}}};

}  // namespace

double hand_set_tolerance(std::string_view op, Element dtype) {
  const auto* found = std::ranges::find(kOtherHandSets, op, &HandSet::op);
  const HandSet& row = found == kOtherHandSets.end() ? kCommonestHandSet : *found;
  if (dtype == Element::f32) return row.f32;
  return dtype == Element::bf16 ? 8 * row.f16 : row.f16;
}

double calibrated_tolerance(std::span<const double> errors) {
  return 1.5 * percentile(errors, 0.95);
}

}  // namespace grite::kernels
