#include "kernels/ops/op_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "kernels/format/source_text.h"
#include "kernels/ops/reference.h"

namespace grite::kernels {
namespace {

constexpr std::int64_t kGreatestDim = 1 << 24;
constexpr std::string_view kOpHeaderHint =
    "header lines look like `// dim: N in [1, 300]`, `// input: scalar_t x[N][C]`, `// input: int label[N] "
    "in [0, C)` and `// output: float loss[N]`";

[[noreturn]] void refuse_line(const std::string& cause) {
  throw Error(Exit::bad_input, cause);
}

std::string new_name(std::string_view text, const Op& op) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0 ||
      !std::ranges::all_of(text, in_word)) {
    refuse_line(fmt::format("`{}` is not a name", text));
  }
  if (std::ranges::count(op.dims, text, &Dim::name) + std::ranges::count(op.tensors, text, &Tensor::name) >
      0) {
    refuse_line(fmt::format("`{}` is declared twice", text));
  }
  return std::string(text);
}

Expression over_dims(std::string_view text, const Op& op) {
  Expression expression(text);
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(op.dims, name, &Dim::name) == 0) {
      refuse_line(fmt::format("`{}` is not a dim that is declared above", name));
    }
  }
  return expression;
}

/// Takes ` in [A, B]` or ` in [A, B)` off the end of `text`, as a half-open range.
std::optional<std::pair<Expression, Expression>> take_range(std::string_view& text, const Op& op) {
  const std::size_t at = text.find(" in ");
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view range = trim(text.substr(at + 4));
  text = trim(text.substr(0, at));
  std::size_t comma = 0;
  for (int depth = 0; comma < range.size() && (range[comma] != ',' || depth > 0); ++comma) {
    if (range[comma] == '(') ++depth;
    if (range[comma] == ')') --depth;
  }
  if (!range.starts_with('[') || comma == range.size() || !(range.ends_with(']') || range.ends_with(')'))) {
    refuse_line(fmt::format("`{}` is not a range", range));
  }
  const Expression end = over_dims(range.substr(comma + 1, range.size() - comma - 2), op);
  return std::pair(over_dims(range.substr(1, comma - 1), op),
                   range.ends_with(']') ? Expression("(" + end.text() + ") + 1") : end);
}

Dim read_dim(std::string_view text, const Op& op) {
  const auto range = take_range(text, op);
  if (!range) refuse_line("a dim needs a range");
  Dim dim{new_name(text, op), range->first.evaluate({}), range->second.evaluate({}) - 1};
  if (dim.least < 1 || dim.most < dim.least || dim.most > kGreatestDim) {
    refuse_line(
        fmt::format("the sizes of {} must rise from at least 1 to at most {}", dim.name, kGreatestDim));
  }
  return dim;
}

Tensor read_tensor(std::string_view text, bool is_output, const Op& op) {
  Tensor tensor{.is_output = is_output, .range = take_range(text, op)};
  if (is_output && tensor.range) refuse_line("only an input has a range");
  const std::string_view declared = trim(text.substr(0, text.find('[')));
  const std::size_t space = declared.find_last_of(" \t");
  tensor.name = new_name(declared.substr(space + 1), op);
  const std::string_view type =
      space == std::string_view::npos ? "scalar_t" : trim(declared.substr(0, space));
  if (type != "scalar_t") {
    tensor.element = parse_element(type);
    if (!tensor.element) refuse_line(fmt::format("`{}` is not an element type", type));
  }
  for (text = trim(text.substr(declared.size())); !text.empty();) {
    const std::size_t end = text.find(']');
    if (text[0] != '[' || end == std::string_view::npos)
      refuse_line(fmt::format("`{}` is not a shape", text));
    tensor.shape.push_back(over_dims(text.substr(1, end - 1), op));
    text = trim(text.substr(end + 1));
  }
  if (tensor.shape.empty() || tensor.shape.size() > bounded::kMostAxes) {
    refuse_line(fmt::format("`{}` needs a shape of 1 to {} axes", tensor.name, bounded::kMostAxes));
  }
  return tensor;
}

void read_header_line(std::string_view key, std::string_view value, Op& op, std::optional<Expression>& work) {
  if (key == "name") {
    op.name = new_name(value, op);
  } else if (key == "dim") {
    op.dims.push_back(read_dim(value, op));
  } else if (key == "input" || key == "output") {
    op.tensors.push_back(read_tensor(value, key == "output", op));
  } else if (key == "requires") {
    op.requirements.push_back(over_dims(value, op));
  } else if (key == "work") {
    work = over_dims(value, op);
  } else if (key == "dims" || key == "inputs" || key == "outputs") {
    refuse_line(fmt::format("write one `{}:` line for each", key.substr(0, key.size() - 1)));
  }
}

}  // namespace

void read_op_header(std::string_view source, const std::string& file, Op& op) {
  op.name = std::filesystem::path(file).stem().string();
  std::optional<Expression> work;
  for (const Comment& comment : split_source(source).comments) {
    const std::string_view text = comment.text;
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string_view value = text.substr(colon + 1);
    try {
      read_header_line(trim(text.substr(0, colon)), trim(value.substr(0, value.find("//"))), op, work);
    } catch (const Error& error) {
      throw error_at(file, comment.line, error.what(), std::string(kOpHeaderHint));
    }
  }
  if (op.dims.empty() || std::ranges::none_of(op.tensors, &Tensor::is_output)) {
    throw Error(Exit::bad_input, fmt::format("{}: an op needs a `dim:` line and an `output:` line", file),
                std::string(kOpHeaderHint));
  }
  std::string product = "1";
  for (const Dim& dim : op.dims) product += " * " + dim.name;
  op.work = work.value_or(Expression(product));
}

}  // namespace grite::kernels
