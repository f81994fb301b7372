#include "kernels/ops/cases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite::kernels {
namespace {

constexpr std::int64_t kMostElements = 1 << 24;

template <class Integer>
bool read_whole(std::string_view text, Integer& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

[[noreturn]] void refuse_case(const Op& op, std::string_view text, const std::string& cause) {
  Case example{.values = "normal", .seed = 7};
  for (const Dim& dim : op.dims) example.sizes.push_back(static_cast<std::int32_t>(dim.least));
  throw Error(Exit::bad_input, fmt::format("`{}` is not a case of {}: {}", text, op.name, cause),
              "a case looks like " + format_case(op, example));
}

/// In the order of the op's dims, however they are written.
std::vector<std::int32_t> read_sizes(const Op& op, std::string_view text, std::string_view shape) {
  const std::vector<std::string_view> given = split(shape, ',');
  std::vector<std::int32_t> sizes;
  for (const Dim& dim : op.dims) {
    const std::string prefix = dim.name + "=";
    const auto item = std::ranges::find_if(given, [&](std::string_view g) { return g.starts_with(prefix); });
    if (item == given.end() || !read_whole(item->substr(prefix.size()), sizes.emplace_back()) ||
        sizes.back() < dim.least) {
      refuse_case(op, text, fmt::format("{} needs a size of at least {}", dim.name, dim.least));
    }
  }
  if (given.size() != sizes.size()) refuse_case(op, text, "it has too many sizes");
  return sizes;
}

}  // namespace

bool takes_shape(const Op& op, std::span<const std::int32_t> sizes) {
  const Bindings dims = bind_dims(op, sizes);
  const auto met = [&](const Expression& requirement) { return requirement.evaluate(dims) != 0; };
  return std::ranges::all_of(op.requirements, met) &&
         std::ranges::all_of(op.tensors, [&](const Tensor& tensor) {
           const std::int64_t count = element_count(tensor, dims);
           return count > 0 && count <= kMostElements;
         });
}

std::string format_case(const Op& op, const Case& test) {
  std::vector<std::string> shape;
  shape.reserve(op.dims.size());
  for (std::size_t i = 0; i < op.dims.size(); ++i) {
    shape.push_back(fmt::format("{}={}", op.dims[i].name, test.sizes[i]));
  }
  return fmt::format("{}:{}:{}:{}", name_of(test.dtype), fmt::join(shape, ","), test.values, test.seed);
}

Case parse_case(const Op& op, std::string_view text) {
  const std::vector<std::string_view> parts = split(trim(text), ':');
  if (parts.size() != 4) refuse_case(op, text, "it needs a dtype, sizes, a kind of values and a seed");
  const std::optional<Element> dtype = parse_element(parts[0]);
  if (!dtype || *dtype > Element::bf16) refuse_case(op, text, "the dtype is not f32, f16 or bf16");
  Case test{*dtype, read_sizes(op, text, parts[1]), std::string(parts[2])};
  if (std::ranges::count(all_value_kinds(), test.values) == 0) {
    refuse_case(op, text, fmt::format("the kinds of values are {}", fmt::join(all_value_kinds(), ", ")));
  }
  if (!read_whole(parts[3], test.seed)) refuse_case(op, text, "the seed is not a whole number");
  if (!takes_shape(op, test.sizes)) {
    refuse_case(op, text,
                fmt::format("the op rules that shape out, or a tensor has over {} elements", kMostElements));
  }
  return test;
}

std::vector<std::vector<Expected>> expected_outputs(const Op& op, const Case& test,
                                                    std::span<const std::vector<double>> inputs) {
  std::vector<std::vector<Expected>> outputs = op.reference(test.sizes, inputs, test.dtype);
  const auto is_unusual = [](double value) { return !std::isfinite(value); };
  if (std::ranges::none_of(inputs,
                           [&](const auto& values) { return std::ranges::any_of(values, is_unusual); }))
    return outputs;

  // Sound rearrangements turn an infinity into a NaN, as `x + |x|` and `x * rsqrt(x)` do. So an infinity is
  // judged only where a NaN in its place would be.
  std::vector<std::vector<double>> marked(inputs.begin(), inputs.end());
  for (std::vector<double>& values : marked) std::ranges::replace_if(values, is_unusual, NAN);
  const std::vector<std::vector<Expected>> reach = op.reference(test.sizes, marked, test.dtype);
  const bool is_lenient = test.values == kSpecialValues;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    for (std::size_t i = 0; i < outputs[output].size(); ++i) {
      const auto [value, bound] = reach[output][i];
      if (std::isinf(bound) || (is_lenient && std::isnan(value))) outputs[output][i].bound = INFINITY;
    }
  }
  return outputs;
}

}  // namespace grite::kernels
