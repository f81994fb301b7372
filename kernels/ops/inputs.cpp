#include <algorithm>
#include <array>
#include <cmath>

#include "grite/base/error.h"
#include "kernels/ops/cases.h"
#include "kernels/ops/precision.h"
#include "kernels/ops/random.h"

namespace grite::kernels {
namespace {

/// A run of elements along a tensor's last axis.
struct InputRow {
  std::span<double> values;
  std::size_t number;
  bool of_first_input;
  Element element;
};

template <auto Draw>
void fill_each(const InputRow& row, Random& random) {
  for (double& value : row.values) value = Draw(random);
}

/// Ends are where kernels go wrong, so the first two rows have the last and the first column.
void fill_onehot(const InputRow& row, Random& random) {
  const std::int64_t last = std::ssize(row.values) - 1;
  const std::int64_t anywhere = random.between(0, last);
  row.values[row.number == 0 ? last : row.number == 1 ? 0 : anywhere] = 8 + 4 * random.uniform();
}

/// So far below zero that `exp` underflows. Other inputs are positive, to keep products there too.
void fill_deep(const InputRow& row, Random& random) {
  for (double& value : row.values) {
    const double size = std::abs(random.bell());
    value = row.of_first_input ? -112 - 4 * size : 1 + size / 64;
  }
}

void fill_constant(const InputRow& row, Random& random) {
  const double size = 0.1 + 3 * random.uniform();
  std::ranges::fill(row.values, row.number % 3 == 2 ? -size : size);
}

void fill_wide(const InputRow& row, Random& random) {
  const int most = row.element == Element::f16 ? 15 : 20;
  for (double& value : row.values) {
    const double size = 1 + 0.99 * random.uniform();
    value = std::ldexp(size, static_cast<int>(random.between(-most, most)));
    if (random.next() % 2 == 0) value = -value;
  }
}

constexpr std::array<double, 3> kNotFinite{NAN, INFINITY, -INFINITY};

double either_sign(double size, Random& random) {
  return random.next() % 2 == 0 ? size : -size;
}

double evenly_within(double limit, Random& random) {
  return (2 * random.uniform() - 1) * limit;
}

/// Every third row of the first input has the unusual values, as many as fit. It always starts with a NaN,
/// where a kernel that runs over the end of the row before would meet it.
void fill_special(const InputRow& row, Random& random) {
  for (double& value : row.values) value = random.bell();
  if (!row.of_first_input || row.number % 3 != 1) return;
  const Precision precision = Precision::of(row.element);
  const double huge = precision.greatest / 10;
  const std::array<double, 8> unusual{NAN,   INFINITY,        -INFINITY,        huge,
                                      -huge, precision.least, -precision.least, -0.0};
  std::copy_n(unusual.begin(), std::min(unusual.size(), row.values.size()), row.values.begin());
}

void fill_injected(const InputRow& row, Random& random) {
  for (double& value : row.values) {
    value = evenly_within(10, random);
    if (random.next() % 20 != 0) continue;
    const std::size_t choice = random.next() % 4;
    value = choice < kNotFinite.size() ? kNotFinite[choice] : 0;
  }
}

void fill_adversarial(const InputRow& row, Random& random) {
  const Precision precision = Precision::of(row.element);
  const double least_normal = precision.least / precision.epsilon;
  for (double& value : row.values) {
    const std::array<double, 5> buckets{0, evenly_within(least_normal, random),
                                        either_sign(precision.greatest / 10, random),
                                        evenly_within(1000, random), kNotFinite[random.next() % 3]};
    value = buckets[random.next() % buckets.size()];
  }
}

struct ValueKind {
  std::string_view name;
  void (*fill)(const InputRow& row, Random& random);
};

/// Those that `value_kinds` gives come first.
constexpr std::size_t kPlannedKinds = 13;
constexpr std::array<ValueKind, 17> kValueKinds{{
    {"normal", fill_each<[](Random& r) { return r.bell(); }>},
    {"offset", fill_each<[](Random& r) { return 1000 + r.bell(); }>},
    {"deep", fill_deep},
    {"tiny", fill_each<[](Random& r) { return r.bell() * 0x1p-21; }>},
    {"loud", fill_each<[](Random& r) { return r.bell() * 12; }>},
    {"small", fill_each<[](Random& r) { return r.bell() * 0x1p-9; }>},
    {"large", fill_each<[](Random& r) { return r.bell() * 1000; }>},
    {"integers", fill_each<[](Random& r) { return static_cast<double>(r.between(-4, 4)); }>},
    {"onehot", fill_onehot},
    {"constant", fill_constant},
    {"negative", fill_each<[](Random& r) { return -0.25 - std::abs(r.bell()); }>},
    {"wide", fill_wide},
    {"zero", fill_each<[](Random&) { return 0.0; }>},
    {kSpecialValues, fill_special},
    {"uniform", fill_each<[](Random& r) { return evenly_within(10, r); }>},
    {"injected", fill_injected},
    {"adversarial", fill_adversarial},
}};

/// Both ends of the range come up often.
void fill_integers(std::span<double> values, const Tensor& tensor, const Bindings& dims, Random& random) {
  const std::int64_t least = tensor.range ? tensor.range->first.evaluate(dims) : 0;
  const std::int64_t most = std::max(least, tensor.range ? tensor.range->second.evaluate(dims) - 1 : 100);
  for (double& value : values) {
    const std::uint64_t choice = random.next() % 8;
    value = static_cast<double>(choice == 0 ? least : choice == 1 ? most : random.between(least, most));
  }
}

/// Draws anew each value that lies outside the tensor's range.
void confine(std::span<double> values, const std::pair<Expression, Expression>& range, const Bindings& dims,
             Precision precision, Random& random) {
  const auto least = static_cast<double>(range.first.evaluate(dims));
  const auto end = static_cast<double>(range.second.evaluate(dims));
  for (double& value : values) {
    if (std::isnan(value) || value < least || value >= end)
      value = precision.round(least + (end - least) * random.uniform());
    if (value >= end) value = precision.round(least);
  }
}

}  // namespace

std::vector<std::string> value_kinds() {
  std::vector<std::string> names = all_value_kinds();
  names.resize(kPlannedKinds);
  return names;
}

std::vector<std::string> all_value_kinds() {
  std::vector<std::string> names;
  names.reserve(kValueKinds.size());
  for (const ValueKind& kind : kValueKinds) names.emplace_back(kind.name);
  return names;
}

std::vector<std::vector<double>> make_inputs(const Op& op, const Case& test) {
  const auto* kind = std::ranges::find(kValueKinds, test.values, &ValueKind::name);
  if (kind == kValueKinds.end())
    throw Error(Exit::bad_input, "`" + test.values + "` is not a kind of values");
  const Bindings dims = bind_dims(op, test.sizes);
  Random seeds(test.seed);
  std::vector<std::vector<double>> inputs;
  for (const Tensor& tensor : op.tensors) {
    if (tensor.is_output) continue;
    const std::span<double> values = inputs.emplace_back(element_count(tensor, dims));
    const Element element = tensor.element.value_or(test.dtype);
    Random random(seeds.next());
    if (holds_integers(element)) {
      fill_integers(values, tensor, dims, random);
      continue;
    }
    // Each row has its own stream, so a case that is shrunk keeps the values that remain.
    const auto width = static_cast<std::size_t>(tensor.shape.back().evaluate(dims));
    for (std::size_t row = 0; row * width < values.size(); ++row) {
      Random stream(random.next());
      kind->fill({values.subspan(row * width, width), row, inputs.size() == 1, element}, stream);
    }
    const Precision precision = Precision::of(element);
    for (double& value : values) {
      if (std::isfinite(value)) value = precision.round(value);
    }
    if (tensor.range) confine(values, *tensor.range, dims, precision, random);
  }
  return inputs;
}

}  // namespace grite::kernels
