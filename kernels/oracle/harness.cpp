#include "kernels/oracle/harness.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/format/source_text.h"
#include "kernels/format/tokens.h"

namespace grite::kernels {
namespace {

constexpr std::array<std::int64_t, 3> kMostBlocks{2'147'483'647, 65'535, 65'535};
constexpr std::array<std::int64_t, 3> kMostThreads{1024, 1024, 64};
constexpr std::int64_t kMostSharedBytes = std::int64_t{227} << 10;
constexpr std::int64_t kMostScratchElements = std::int64_t{1} << 27;
/// Starting a thread, and taking it through a few barriers, takes as long as this many operations.
constexpr double kThreadCost = 8;
constexpr double kMostCost = 1e15;
constexpr std::int64_t kLargestLandmark = 8192;
constexpr std::size_t kMostLandmarks = 16;
constexpr const char* kNarrowHint = "change the line, or narrow the shapes, as with: // requires: H <= 1024";

std::vector<std::pair<Expression, int>> expressions_of(const KernelFile& kernel) {
  std::vector<std::pair<Expression, int>> all;
  for (const Launch& launch : kernel.launches) {
    for (const Expression& size : launch.block) all.emplace_back(size, launch.line);
    for (const Expression& size : launch.grid) all.emplace_back(size, launch.line);
    if (launch.shared_bytes) all.emplace_back(*launch.shared_bytes, launch.line);
  }
  for (const Requirement& requirement : kernel.requirements)
    all.emplace_back(requirement.condition, requirement.line);
  for (const Scratch& scratch : kernel.scratch) all.emplace_back(scratch.count, scratch.line);
  return all;
}

/// For planning: a shape at which a line has no value is reported when its case runs.
std::int64_t value_or(const Expression& expression, const Bindings& bindings, std::int64_t otherwise) {
  return expression.try_evaluate(bindings).value_or(otherwise);
}

}  // namespace

Harness::Harness(const KernelFile& kernel, std::shared_ptr<const Op> op)
    : kernel_(kernel), op_(std::move(op)) {
  for (const Dim& dim : op_->dims) signature_.dims.push_back(dim.name);
  for (const Tensor& tensor : op_->tensors) {
    signature_.buffers.push_back({tensor.name, tensor.element});
    signature_.layouts.push_back({tensor.is_output, tensor.shape});
  }
  for (const Scratch& scratch : kernel.scratch) signature_.buffers.push_back({scratch.name, scratch.element});
  check_names();
  check_buffers();
}

void Harness::check_names() {
  const auto is_dim = [&](const std::string& name) { return std::ranges::count(signature_.dims, name) > 0; };
  for (const Element dtype : kernel_.dtypes) {
    const Bindings all = constants_for(kernel_, dtype);
    Bindings& used = constants_[dtype] = {*all.find("sizeof(scalar_t)")};
    for (const auto& [expression, line] : expressions_of(kernel_)) {
      for (const std::string& name : expression.names()) {
        if (is_dim(name)) continue;
        if (!all.contains(name)) {
          throw error_at(
              kernel_.name, line, fmt::format("unknown name `{}` in `{}`", name, expression.text()),
              fmt::format("use the dims of {} ({}), or an integer macro or constant outside any function",
                          op_->name, fmt::join(signature_.dims, ", ")));
        }
        used[name] = all.at(name);
      }
    }
  }
  for (const Launch& launch : kernel_.launches) {
    const Tokens callee = tokenize(launch.callee);
    const auto dim = std::find_if(callee.begin() + 1, callee.end(), is_dim);
    if (dim == callee.end()) continue;
    throw error_at(
        kernel_.name, launch.line,
        fmt::format("the dim `{}` changes from case to case, so it cannot be a template argument", *dim),
        fmt::format("pass it as an argument, or write a number and add: // requires: {} == 64", *dim));
  }
}

void Harness::check_buffers() const {
  std::vector<std::string> writable;
  for (const Tensor& tensor : op_->tensors) {
    if (tensor.is_output) writable.push_back(tensor.name);
  }
  for (const Scratch& scratch : kernel_.scratch) {
    if (std::ranges::count(signature_.buffers, scratch.name, &Signature::Pointer::name) > 1 ||
        std::ranges::count(signature_.dims, scratch.name) > 0) {
      throw error_at(kernel_.name, scratch.line, fmt::format("the name `{}` is taken", scratch.name),
                     "give the scratch buffer a name of its own");
    }
    writable.push_back(scratch.name);
  }
  for (const std::string& name : kernel_.zeroed) {
    if (std::ranges::count(writable, name) > 0) continue;
    throw error_at(kernel_.name, kernel_.zeroed_line,
                   fmt::format("`{}` is no output and no scratch buffer", name),
                   fmt::format("`zeroed:` can name: {}", fmt::join(writable, ", ")));
  }
}

Bindings Harness::bind(Element dtype, Sizes sizes) const {
  Bindings bindings = constants_.at(dtype);
  for (std::size_t i = 0; i < sizes.size(); ++i) bindings[signature_.dims[i]] = sizes[i];
  return bindings;
}

std::int64_t Harness::evaluate(const Expression& expression, int line, const Bindings& bindings,
                               Sizes sizes) const {
  try {
    return expression.evaluate(bindings);
  } catch (const Error& error) {
    throw error_at(kernel_.name, line, fmt::format("at {}, {}", describe(sizes), error.what()), kNarrowHint);
  }
}

bool Harness::allows(Sizes sizes) const {
  if (kernel_.requirements.empty() && op_->requirements.empty()) return true;
  return std::ranges::all_of(kernel_.dtypes, [&](Element dtype) {
    const Bindings bindings = bind(dtype, sizes);
    const auto holds = [&](const Expression& condition) { return value_or(condition, bindings, 0) != 0; };
    return std::ranges::all_of(op_->requirements, holds) &&
           std::ranges::all_of(kernel_.requirements, holds, &Requirement::condition);
  });
}

double Harness::threads(const Bindings& bindings) const {
  double total = 0;
  for (const Launch& launch : kernel_.launches) {
    double product = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      product *= static_cast<double>(value_or(launch.grid[axis], bindings, 1)) *
                 static_cast<double>(value_or(launch.block[axis], bindings, 1));
    }
    total += std::max(product, 0.0);
  }
  return total;
}

std::uint64_t Harness::cost(Sizes sizes) const {
  const Bindings bindings = bind(kernel_.dtypes[0], sizes);
  const auto work = static_cast<double>(op_->work.evaluate(bindings));
  return static_cast<std::uint64_t>(std::min(work + (kThreadCost * threads(bindings)), kMostCost));
}

std::uint64_t Harness::naive_work(Sizes sizes) const {
  const double longest = sizes.empty() ? 1 : std::ranges::max(sizes);
  const double walks = threads(bind(kernel_.dtypes[0], sizes)) * longest;
  return cost(sizes) + static_cast<std::uint64_t>(std::min(walks, kMostCost));
}

std::vector<std::int64_t> Harness::landmarks() const {
  std::vector<std::int64_t> found;
  const auto note = [&](std::int64_t size) {
    const bool is_new = std::ranges::count(found, size) == 0 && found.size() < kMostLandmarks;
    if (size > 1 && size <= kLargestLandmark && is_new) found.push_back(size);
  };
  for (const auto& [dtype, constants] : constants_) {
    for (const Launch& launch : kernel_.launches) {
      for (const Expression& size : launch.block) note(value_or(size, constants, 0));
      for (const std::string& token : tokenize(launch.callee)) note(std::strtoll(token.c_str(), nullptr, 0));
    }
  }
  for (const auto& [expression, line] : expressions_of(kernel_)) {
    // The 255 of `(H + 255) / 256` is tried anyway, as one under 256.
    const std::vector<std::int64_t> literals = expression.literals();
    for (const std::int64_t size : literals) {
      if (size < kLargestLandmark && std::ranges::count(literals, size + 1) == 0) note(size);
    }
  }
  for (const Element dtype : kernel_.dtypes) {
    for (const auto& [name, size] : constants_for(kernel_, dtype)) note(size);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Geometry> Harness::geometry(const Case& test) const {
  const Bindings bindings = bind(test.dtype, test.sizes);
  std::vector<Geometry> all;
  for (const Launch& launch : kernel_.launches) {
    const auto within = [&](std::int64_t value, std::int64_t most, std::string_view what,
                            std::string_view axis = {}) {
      if (value >= 0 && value <= most) return static_cast<std::uint32_t>(value);
      throw error_at(kernel_.name, launch.line,
                     fmt::format("at {}, the launch asks for {} {}{}, and CUDA allows at most {}",
                                 describe(test.sizes), value, what, axis, most),
                     kNarrowHint);
    };
    const auto value = [&](const Expression& size) {
      return evaluate(size, launch.line, bindings, test.sizes);
    };
    Geometry& numbers = all.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string_view letter = std::string_view("xyz").substr(axis, 1);
      numbers.grid[axis] = within(value(launch.grid[axis]), kMostBlocks[axis], "blocks in ", letter);
      numbers.block[axis] = within(value(launch.block[axis]), kMostThreads[axis], "threads in ", letter);
    }
    within(numbers.block[0] * numbers.block[1] * numbers.block[2], kMostThreads[0], "threads in a block");
    if (launch.shared_bytes) {
      numbers.shared_bytes = within(value(*launch.shared_bytes), kMostSharedBytes, "bytes of shared memory");
    }
  }
  return all;
}

std::vector<std::int64_t> Harness::shape(const Tensor& tensor, const Case& test) const {
  const Bindings bindings = bind(test.dtype, test.sizes);
  std::vector<std::int64_t> extents;
  extents.reserve(tensor.shape.size());
  for (const Expression& extent : tensor.shape) extents.push_back(extent.evaluate(bindings));
  return extents;
}

std::size_t Harness::length(const Scratch& scratch, const Case& test) const {
  const std::int64_t count = evaluate(scratch.count, scratch.line, bind(test.dtype, test.sizes), test.sizes);
  if (count >= 0 && count <= kMostScratchElements) return static_cast<std::size_t>(count);
  throw error_at(kernel_.name, scratch.line,
                 fmt::format("at {}, `{}` has {} elements, and the limit is {}", describe(test.sizes),
                             scratch.name, count, kMostScratchElements),
                 kNarrowHint);
}

std::string Harness::describe(Sizes sizes) const {
  std::string text;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    text += fmt::format("{}{}={}", i > 0 ? ", " : "", signature_.dims[i], sizes[i]);
  }
  return text;
}

}  // namespace grite::kernels
