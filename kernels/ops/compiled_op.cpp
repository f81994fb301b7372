#include "kernels/ops/compiled_op.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

#include "grite/base/error.h"
#include "kernels/backend/cache.h"
#include "kernels/ops/op_header.h"
#include "kernels/ops/precision.h"

namespace grite::kernels {
namespace {

constexpr bounded::Cell kUnwritten{0, -1};

/// Adds the rounding to the output's own type.
Expected as_output(bounded::Cell cell, Element element) {
  if (!(cell.error < bounded::kUnjudged)) return {cell.value, bounded::kUnjudged};
  if (holds_integers(element) || !std::isfinite(cell.value)) return {cell.value, cell.error};
  const Precision precision = Precision::of(element);
  const double reach = std::abs(cell.value) + cell.error;
  if (reach > precision.greatest) return {cell.value, bounded::kUnjudged};
  if (cell.error == 0) return {cell.value, std::abs(precision.round(cell.value) - cell.value)};
  return {cell.value, cell.error + precision.gap(reach) / 2};
}

bounded::Argument argument_for(const Tensor& tensor, const Bindings& bindings) {
  bounded::Argument argument{.name = tensor.name.c_str(), .size = element_count(tensor, bindings)};
  for (const Expression& axis : tensor.shape) argument.shape[argument.rank++] = axis.evaluate(bindings);
  return argument;
}

}  // namespace

Bindings bind_dims(const Op& op, std::span<const std::int32_t> sizes) {
  Bindings bindings;
  for (std::size_t i = 0; i < op.dims.size(); ++i) bindings.emplace(op.dims[i].name, sizes[i]);
  return bindings;
}

std::int64_t element_count(const Tensor& tensor, const Bindings& dims) {
  std::int64_t count = 1;
  for (const Expression& axis : tensor.shape) {
    const std::int64_t size = axis.evaluate(dims);
    if (size < 1) return 0;
    if (__builtin_mul_overflow(count, size, &count)) return INT64_MAX;
  }
  return count;
}

std::string_view reference_prelude() {
  return
#include "reference_prelude.inc"
      ;
}

CompiledOp::CompiledOp(std::string_view source, std::string file) : file_(std::move(file)) {
  read_op_header(source, file_, *this);
  digest = content_hash({reference_prelude(), source});
}

void CompiledOp::bind(const bounded::Entry& entry) {
  std::string letters(dims.size(), 'd');
  std::vector<std::string> wanted;
  for (const Dim& dim : dims) wanted.push_back("int " + dim.name);
  const std::string_view found = entry.parameters;
  for (const Tensor& tensor : tensors) {
    const bool integers = tensor.element && holds_integers(*tensor.element);
    const char letter = tensor.is_output ? 'o' : 'i';
    // Integers may be taken as numbers too.
    const bool as_numbers = letters.size() < found.size() && found[letters.size()] == letter;
    letters += integers && !as_numbers ? static_cast<char>(std::toupper(letter)) : letter;
    wanted.push_back(
        fmt::format("{}<{}> {}", tensor.is_output ? "Out" : "In", integers ? "int" : "T", tensor.name));
  }
  if (letters != found) {
    throw Error(
        Exit::bad_input, file_ + ": the parameters of `reference` are not those of the header",
        fmt::format("declare it as `template <class T> void reference({})`", fmt::join(wanted, ", ")));
  }
  entry_ = entry;
}

std::vector<std::vector<Expected>> CompiledOp::reference(std::span<const std::int32_t> sizes,
                                                         std::span<const std::vector<double>> inputs,
                                                         Element dtype) const {
  const Bindings bindings = bind_dims(*this, sizes);
  std::vector<bounded::Argument> arguments;
  for (std::size_t i = 0; i < dims.size(); ++i) arguments.push_back({dims[i].name.c_str(), sizes[i]});
  std::vector<std::vector<bounded::Cell>> cells;
  cells.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    bounded::Argument& argument = arguments.emplace_back(argument_for(tensor, bindings));
    if (tensor.is_output) {
      argument.output = cells.emplace_back(argument.size, kUnwritten).data();
    } else if (inputs.empty() || std::ssize(inputs.front()) != argument.size) {
      throw std::invalid_argument("the values of " + tensor.name + " do not fit its shape");
    } else {
      argument.input = inputs.front().data();
      inputs = inputs.subspan(1);
    }
  }
  run(arguments, dtype);

  std::vector<std::vector<Expected>> outputs;
  for (const Tensor& tensor : tensors) {
    if (!tensor.is_output) continue;
    const std::vector<bounded::Cell>& written = cells[outputs.size()];
    std::vector<Expected>& output = outputs.emplace_back();
    output.reserve(written.size());
    for (const bounded::Cell& cell : written) {
      if (cell.error < 0) blame(0, fmt::format("never writes {}[{}]", tensor.name, output.size()), arguments);
      output.push_back(as_output(cell, tensor.element.value_or(dtype)));
    }
  }
  return outputs;
}

void CompiledOp::run(std::span<const bounded::Argument> arguments, Element dtype) const {
  const Precision scalar = Precision::of(dtype);
  try {
    entry_.run(arguments.data(), {scalar.epsilon / 2, scalar.least / 2});
  } catch (const bounded::OutOfRange& fault) {
    const std::string axis = fault.axis < 0 ? "" : fmt::format("axis {} of ", fault.axis);
    blame(fault.line,
          fmt::format("takes index {} of {}{}, whose size is {}", fault.index, axis,
                      fault.tensor != nullptr ? fault.tensor : "an Array", fault.size),
          arguments);
  } catch (const bounded::WrongRank& fault) {
    blame(fault.line, fmt::format("does not give {} its {} indices", fault.tensor, fault.rank), arguments);
  }
}

void CompiledOp::blame(int line, const std::string& cause,
                       std::span<const bounded::Argument> arguments) const {
  std::vector<std::string> shape;
  for (const bounded::Argument& dim : arguments.first(dims.size())) {
    shape.push_back(fmt::format("{}={}", dim.name, dim.size));
  }
  throw Error(Exit::bad_input,
              fmt::format("{}{}: at {} the reference {}", file_, line > 0 ? fmt::format(":{}", line) : "",
                          fmt::join(shape, ","), cause),
              "mend the op file, or rule the shape out with a `// requires:` line");
}

}  // namespace grite::kernels
