#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/ops/op.h"

namespace grite::kernels {

/// One test. Its inputs follow from it and the op alone, byte for byte on any machine and in any release.
struct Case {
  Element dtype = Element::f32;
  /// In the order of the op's dims.
  std::vector<std::int32_t> sizes;
  /// The kind of values: `normal`, `tiny`, `large`, `negative`, `constant`, `zero`, `onehot`, `offset`, ...
  std::string values;
  std::uint64_t seed = 0;
};

/// The finite kinds of values that a plan goes through, the most telling first.
std::vector<std::string> value_kinds();
/// Those, kSpecialValues, and the kinds of the published strategies.
std::vector<std::string> all_value_kinds();

/// Normal values, with NaN, infinities and extremes in some rows. What depends on a NaN or an infinity is not
/// judged, so it shows whether they stay where they belong.
constexpr std::string_view kSpecialValues = "special";

/// Whether the op takes the shape: it meets the op's requirements, and no tensor is empty or huge.
bool takes_shape(const Op& op, std::span<const std::int32_t> sizes);

/// One word that a shell leaves alone: `f16:B=1,S=2,H=33:normal:7`.
std::string format_case(const Op& op, const Case& test);
/// Throws Error (bad input).
Case parse_case(const Op& op, std::string_view text);

/// The values of each input tensor, exact in its type.
std::vector<std::vector<double>> make_inputs(const Op& op, const Case& test);

/// What each output tensor should be, given `make_inputs` of the same case.
std::vector<std::vector<Expected>> expected_outputs(const Op& op, const Case& test,
                                                    std::span<const std::vector<double>> inputs);

struct CasePlan {
  std::vector<Element> dtypes;
  /// Sizes to try at, one under and one over, and at twice that: the constants of the kernel's launch.
  std::vector<std::int64_t> landmarks;
  /// Whether the kernel takes a shape. Shapes are moved to the nearest that it does.
  std::function<bool(std::span<const std::int32_t>)> allows;
  /// What a shape costs to run, in operations; for example by the threads that it launches. Absent:
  /// `Op::work`.
  std::function<std::uint64_t(std::span<const std::int32_t>)> cost;
  /// What all cases together should cost. The few that take each dim to its limit are there regardless.
  std::uint64_t budget = 0;
  std::uint64_t seed = 0;
  std::size_t count = 0;
};

/// `plan.count` cases, the cheapest first. Throws Error (bad input) if no shape is allowed.
std::vector<Case> plan_cases(const Op& op, const CasePlan& plan);

}  // namespace grite::kernels
