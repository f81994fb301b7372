#include "tests/kernels/corpus/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "grite/base/error.h"

namespace grite::kernels {
namespace {

constexpr std::int64_t kMostElements = 40'000;
constexpr std::int64_t kMostWork = 2'000'000;
constexpr std::int64_t kMostThreads = 8'192;
constexpr double kRoundingSlack = 4;

double uniform(std::mt19937_64& random, double least, double most) {
  return std::uniform_real_distribution(least, most)(random);
}

Geometry geometry_of(const Launch& launch, const Bindings& names) {
  const auto value = [&](const Expression& size) { return static_cast<std::uint32_t>(size.evaluate(names)); };
  Geometry geometry;
  std::ranges::transform(launch.grid, geometry.grid.begin(), value);
  std::ranges::transform(launch.block, geometry.block.begin(), value);
  if (launch.shared_bytes) geometry.shared_bytes = value(*launch.shared_bytes);
  return geometry;
}

bool affordable(const Op& op, const KernelFile& kernel, const Bindings& names) {
  const auto few_threads = [&](const Launch& launch) {
    const auto [grid, block, shared] = geometry_of(launch, names);
    return std::int64_t{1} * grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2] <= kMostThreads;
  };
  const auto small = [&](const Tensor& tensor) { return element_count(tensor, names) <= kMostElements; };
  return op.work.evaluate(names) <= kMostWork && std::ranges::all_of(op.tensors, small) &&
         std::ranges::all_of(kernel.launches, few_threads);
}

/// Each size is as likely in one octave as in the next, and a quarter are multiples of 8.
Bindings draw_sizes(const Op& op, const KernelFile& kernel, Element dtype, std::mt19937_64& random) {
  Bindings names = kernel.constants;
  names["sizeof(scalar_t)"] = static_cast<std::int64_t>(size_of(dtype));
  do {
    for (const Dim& dim : op.dims) {
      const double octave = uniform(random, 0, std::log2(2.0 * static_cast<double>(dim.most)));
      const std::int64_t size = std::max(dim.least, static_cast<std::int64_t>(std::exp2(octave)));
      names[dim.name] = random() % 4 == 0 ? (size + 7) / 8 * 8 : size;
    }
  } while (!affordable(op, kernel, names));
  return names;
}

/// Normal values of any scale; at times far from zero, and at times mostly zeros.
std::vector<std::byte> draw_values(Element dtype, std::size_t count, std::mt19937_64& random) {
  const double scale = random() % 2 == 0 ? 1 : std::pow(10, uniform(random, -7, 2));
  const double mean = random() % 4 == 0 ? scale * uniform(random, -200, 200) : 0;
  const double zeros = random() % 6 == 0 ? 0.9 : 0;
  std::normal_distribution normal(mean, scale);
  std::vector<std::byte> bytes(count * size_of(dtype));
  for (std::size_t i = 0; i < count; ++i)
    store(dtype, bytes.data(), i, uniform(random, 0, 1) < zeros ? 0 : normal(random));
  return bytes;
}

std::vector<double> values_of(Element dtype, const std::vector<std::byte>& bytes) {
  std::vector<double> values(bytes.size() / size_of(dtype));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = load(dtype, bytes.data(), i);
  return values;
}

Execution draw_execution(const Op& op, const KernelFile& kernel, Element dtype, const Bindings& names,
                         std::mt19937_64& random) {
  Execution execution{
      .dtype = dtype, .seed = random(), .work = static_cast<std::uint64_t>(op.work.evaluate(names))};
  for (const Dim& dim : op.dims) execution.dims.push_back(static_cast<std::int32_t>(names.at(dim.name)));
  for (const Tensor& tensor : op.tensors) {
    const auto count = static_cast<std::size_t>(element_count(tensor, names));
    execution.buffers.push_back(tensor.is_output ? std::vector(count * size_of(dtype), std::byte{0xff})
                                                 : draw_values(dtype, count, random));
  }
  for (const Launch& launch : kernel.launches) execution.launches.push_back(geometry_of(launch, names));
  return execution;
}

double last_place(Element dtype, double value) {
  const int digits = dtype == Element::f32 ? 23 : dtype == Element::f16 ? 10 : 7;
  const int least_exponent = dtype == Element::f16 ? -14 : -126;
  return std::ldexp(1, std::max(std::ilogb(value), least_exponent) - digits);
}

/// For each element of an output, how far off it may be by rounding alone.
std::vector<double> rounding_slack(Element dtype, const std::vector<double>& got,
                                   const std::vector<Expected>& exact, std::size_t width) {
  std::vector<double> slack;
  for (std::size_t row = 0; row < got.size(); row += width) {
    double worst = 0;
    for (std::size_t i = row; i < row + width; ++i) {
      if (std::isfinite(got[i])) worst = std::max(worst, std::abs(got[i] - exact[i].value));
    }
    for (std::size_t i = row; i < row + width; ++i) {
      slack.push_back(std::isfinite(got[i]) ? kRoundingSlack * (worst + last_place(dtype, got[i])) : 0);
    }
  }
  return slack;
}

}  // namespace

struct Baseline::Probe {
  Execution before;
  Execution after;
  /// For each tensor. An input has none.
  std::vector<std::vector<double>> slack;

  void measure_slack(const Op& op, const Bindings& names) {
    std::vector<std::vector<double>> inputs;
    for (std::size_t t = 0; t < op.tensors.size(); ++t) {
      if (!op.tensors[t].is_output) inputs.push_back(values_of(before.dtype, before.buffers[t]));
    }
    const auto exact = op.reference(before.dims, inputs, before.dtype);
    slack.resize(op.tensors.size());
    for (std::size_t t = 0, output = 0; t < op.tensors.size(); ++t) {
      if (!op.tensors[t].is_output) continue;
      const auto width = static_cast<std::size_t>(op.tensors[t].shape.back().evaluate(names));
      slack[t] =
          rounding_slack(before.dtype, values_of(after.dtype, after.buffers[t]), exact[output++], width);
    }
  }

  Difference run(Program& program) const {
    Execution other = before;
    if (const std::optional<Trap> trap = program.run(other))
      return {Difference::Kind::behaviour, trap->message};
    Difference found;
    for (std::size_t t = 0; t < slack.size(); ++t) {
      if (other.buffers[t] == after.buffers[t]) continue;
      if (slack[t].empty()) return {Difference::Kind::behaviour, "an input changed"};
      const std::vector<double> ours = values_of(after.dtype, after.buffers[t]);
      const std::vector<double> theirs = values_of(other.dtype, other.buffers[t]);
      for (std::size_t i = 0; i < ours.size(); ++i) {
        const bool same = ours[i] == theirs[i] || (std::isnan(ours[i]) && std::isnan(theirs[i]));
        if (same || std::abs(ours[i] - theirs[i]) <= slack[t][i]) continue;
        return {Difference::Kind::behaviour, fmt::format("{:.8g} for {:.8g}", theirs[i], ours[i])};
      }
      found = {Difference::Kind::rounding, "other last bits"};
    }
    return found;
  }
};

Baseline::Baseline(Backend& backend, const Host& host, const KernelFile& original, std::size_t count)
    : backend_(backend), op_(load_op(original.op, original.path.parent_path(), host)) {
  for (const Dim& dim : op_->dims) signature_.dims.push_back(dim.name);
  for (const Tensor& tensor : op_->tensors) signature_.buffers.push_back({tensor.name, tensor.element});
  const std::unique_ptr<Program> program = backend.compile(original, signature_, original.dtypes);
  std::mt19937_64 random(count);
  for (std::size_t i = 0; i < count * original.dtypes.size(); ++i) {
    const Element dtype = original.dtypes[i % original.dtypes.size()];
    const Bindings names = draw_sizes(*op_, original, dtype, random);
    Probe probe{.before = draw_execution(*op_, original, dtype, names, random)};
    probe.after = probe.before;
    if (const std::optional<Trap> trap = program->run(probe.after)) {
      throw Error(Exit::check_failed, fmt::format("{} is not correct: {}", original.name, trap->message));
    }
    probe.measure_slack(*op_, names);
    probes_.push_back(std::move(probe));
  }
  std::ranges::stable_sort(probes_, {}, [](const Probe& probe) { return probe.before.work; });
}

Baseline::~Baseline() = default;

Difference Baseline::compare(const KernelFile& other) const {
  const std::unique_ptr<Program> program = backend_.compile(other, signature_, other.dtypes);
  Difference worst;
  for (const Probe& probe : probes_) {
    if (std::ranges::find(other.dtypes, probe.before.dtype) == other.dtypes.end()) continue;
    const Difference found = probe.run(*program);
    if (found.kind <= worst.kind) continue;
    worst = {found.kind, fmt::format("{} {}: {}", name_of(probe.before.dtype),
                                     fmt::join(probe.before.dims, "x"), found.evidence)};
    if (worst.kind == Difference::Kind::behaviour) break;
  }
  return worst;
}

}  // namespace grite::kernels
