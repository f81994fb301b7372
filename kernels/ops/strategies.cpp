#include "kernels/ops/strategies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/base/error.h"
#include "kernels/ops/random.h"
#include "kernels/ops/shapes.h"

namespace grite::kernels {
namespace {

/// The most operations in a published case: softmax at 8 x 128 x 1,025, or matmul at 128 x 256 x 64.
constexpr std::int64_t kMostPublishedWork = 1 << 21;

struct PublishedStrategy {
  std::string_view name;
  std::string_view values = "uniform";
  /// Absent: each of the kernel's in turn.
  std::optional<Element> dtype;
  /// For the width of a row. Zeros: the usual ones.
  std::array<std::int32_t, 3> widths{};
};

constexpr std::array<PublishedStrategy, 7> kPublishedStrategies{{
    {.name = kPlainStrategy},
    {.name = "boundary", .widths = {1, 3, 7}},
    {.name = "regular", .widths = {128, 256, 512}},
    {.name = "f32_only", .dtype = Element::f32},
    {.name = "f16_only", .dtype = Element::f16},
    {.name = "nan_injected", .values = "injected"},
    {.name = "adversarial", .values = "adversarial"},
}};

SizeChoices published_sizes(const Op& op) {
  if (op.name == "matmul") return {{"M", {1, 2, 7, 128}}, {"N", {1, 2, 15, 64}}, {"K", {1, 3, 16, 127, 256}}};
  if (op.name == "attention") return {{"M", {1, 2, 8}}, {"N", {1, 3, 16, 256}}, {"D", {8, 16, 64}}};
  return {};
}

/// Any other op is taken for one over rows, with its last dim as their width.
Shape row_op_sizes(std::size_t dims_after) {
  if (dims_after == 0) return {1, 3, 256, 1025};
  return dims_after == 1 ? Shape{1, 7, 128} : Shape{1, 2, 8};
}

std::vector<Shape> sizes_to_draw(const Op& op, const PublishedStrategy& strategy, SizeChoices choices) {
  SizeChoices usual = published_sizes(op);
  const bool has_rows = usual.empty();
  choices.merge(usual);
  std::vector<Shape> all;
  for (const Dim& dim : op.dims) {
    const auto given = choices.find(dim.name);
    all.push_back(given != choices.end() ? given->second : row_op_sizes(op.dims.size() - 1 - all.size()));
  }
  if (has_rows && strategy.widths[0] > 0) all.back().assign(strategy.widths.begin(), strategy.widths.end());
  return all;
}

/// Within the op's limits and what the kernel takes, and with fewer rows if the reference would be slow.
Shape runnable_near(const Op& op, ShapeSpace& space, Shape target) {
  const auto clamp = [&](std::size_t dim, std::int64_t size) {
    target[dim] = static_cast<std::int32_t>(std::clamp(size, op.dims[dim].least, op.dims[dim].most));
  };
  const std::size_t last = target.size() - 1;
  for (std::size_t dim = 0; dim <= last; ++dim) clamp(dim, target[dim]);
  for (std::size_t dim = 0; dim < last; ++dim) {
    while (target[dim] > op.dims[dim].least && op.work.evaluate(bind_dims(op, target)) > kMostPublishedWork)
      clamp(dim, target[dim] / 2);
  }
  return space.nearest(target, last);
}

}  // namespace

std::vector<Case> strategy_cases(const Op& op, const CasePlan& plan, std::string_view strategy,
                                 const SizeChoices& choices) {
  if (strategy == kOwnStrategy) return plan_cases(op, plan);
  const auto* published = std::ranges::find(kPublishedStrategies, strategy, &PublishedStrategy::name);
  if (published == kPublishedStrategies.end()) {
    throw Error(Exit::bad_input, fmt::format("`{}` is not a strategy", strategy),
                fmt::format("choose from {}", kStrategyChoice));
  }
  std::vector<Element> dtypes = plan.dtypes;
  if (published->dtype) std::erase_if(dtypes, [&](Element dtype) { return dtype != published->dtype; });
  if (dtypes.empty()) return {};

  const std::vector<Shape> sizes = sizes_to_draw(op, *published, choices);
  ShapeSpace space(op, plan);
  Random random(plan.seed);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < plan.count; ++i) {
    Shape target;
    for (const Shape& options : sizes) target.push_back(options[random.next() % options.size()]);
    cases.push_back({dtypes[i % dtypes.size()], runnable_near(op, space, target),
                     std::string(published->values), random.next() % 1'000'000});
  }
  return cases;
}

Case benchmark_case(const Op& op, const CasePlan& plan) {
  const bool has_rows = published_sizes(op).empty();
  Shape target(op.dims.size(), has_rows ? 8 : 64);
  if (has_rows) target.back() = 256;
  ShapeSpace space(op, plan);
  return {plan.dtypes.front(), runnable_near(op, space, target), "normal",
          Random(plan.seed).next() % 1'000'000};
}

}  // namespace grite::kernels
