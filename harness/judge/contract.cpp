#include "harness/judge/contract.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/format/source_text.h"
#include "kernels/format/tokens.h"

namespace grite::harness {
namespace {

using kernels::Bindings;
using kernels::Element;
using kernels::Expression;
using kernels::KernelFile;

/// A changed condition is tried at every size of the dims that it names.
constexpr double kMostShapesTried = 1 << 22;

/// One operand of the `&&` of a `requires:` line, in one dtype.
struct Condition {
  Expression expression;
  std::string written;
  /// Of the names in it, the dims, and the values of the constants.
  std::vector<const kernels::Dim*> dims;
  Bindings values;
  std::string unknown_name;

  bool operator==(const Condition& other) const {
    return expression.text() == other.expression.text() && values == other.values;
  }

  /// As for the oracle, it is false where it has no value.
  bool holds(const Bindings& sizes) {
    for (const kernels::Dim* dim : dims) values[dim->name] = sizes.at(dim->name);
    try {
      return expression.evaluate(values) != 0;
    } catch (const Error&) {
      return false;
    }
  }
};

std::vector<Expression> conjuncts_of(const Expression& condition) {
  const kernels::Tokens tokens = kernels::tokenize(condition.text());
  std::vector<kernels::Tokens> parts(1);
  int depth = 0;
  for (const std::string& token : tokens) {
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    if (depth == 0 && (token == "||" || token == "or" || token == "?")) return {condition};
    if (depth == 0 && token == "&&") {
      parts.emplace_back();
    } else {
      parts.back().push_back(token);
    }
  }
  std::vector<Expression> conjuncts;
  conjuncts.reserve(parts.size());
  for (const kernels::Tokens& part : parts) conjuncts.emplace_back(kernels::spell(part));
  return conjuncts;
}

Bindings constants_in(const KernelFile& kernel, Element dtype) {
  Bindings all = kernel.constants;
  all["sizeof(scalar_t)"] = static_cast<std::int64_t>(size_of(dtype));
  for (const auto& [name, expression] : kernel.typed_constants) {
    try {
      all[name] = expression.evaluate(all);
    } catch (const Error&) {
      all[name] = 0;
    }
  }
  return all;
}

/// The oracle tries a shape only if the conditions hold in all of the kernel's dtypes.
std::vector<Condition> conditions_of(const KernelFile& kernel, const kernels::Op& op) {
  std::vector<Condition> all;
  for (const Element dtype : kernel.dtypes) {
    const Bindings constants = constants_in(kernel, dtype);
    for (const kernels::Requirement& requirement : kernel.requirements) {
      for (const Expression& part : conjuncts_of(requirement.condition)) {
        Condition condition{part, requirement.text};
        for (const std::string& name : part.names()) {
          const auto dim = std::ranges::find(op.dims, name, &kernels::Dim::name);
          if (dim != op.dims.end()) {
            if (std::ranges::count(condition.dims, &*dim) == 0) condition.dims.push_back(&*dim);
          } else if (constants.contains(name)) {
            condition.values[name] = constants.at(name);
          } else {
            condition.unknown_name = name;
          }
        }
        if (std::ranges::count(all, condition) == 0) all.push_back(std::move(condition));
      }
    }
  }
  return all;
}

/// Steps through all sizes of `dims`. False after the last.
bool next_sizes(Bindings& sizes, const std::vector<const kernels::Dim*>& dims) {
  for (const kernels::Dim* dim : dims) {
    if (++sizes[dim->name] <= dim->most) return true;
    sizes[dim->name] = dim->least;
  }
  return false;
}

/// How `added` narrows the shapes that `before` allows, or nothing.
std::string narrowing(Condition added, std::vector<Condition> before) {
  Bindings sizes;
  double count = 1;
  for (const kernels::Dim* dim : added.dims) {
    sizes[dim->name] = dim->least;
    count *= static_cast<double>(dim->most - dim->least + 1);
  }
  if (count > kMostShapesTried) return "is new or changed, and may rule out shapes that the original takes";
  std::erase_if(before, [&](const Condition& condition) {
    return !std::ranges::all_of(condition.dims, [&](const auto* dim) { return sizes.contains(dim->name); });
  });
  for (bool more = true; more; more = next_sizes(sizes, added.dims)) {
    if (added.holds(sizes) || !std::ranges::all_of(before, [&](Condition& old) { return old.holds(sizes); }))
      continue;
    std::string shape;
    for (const auto& [dim, size] : sizes)
      shape += fmt::format("{}{}={}", shape.empty() ? "" : ", ", dim, size);
    return fmt::format("rules out {}, which the original takes", shape.empty() ? "every shape" : shape);
  }
  return "";
}

std::optional<Refusal> narrower_shapes(const KernelFile& original, const KernelFile& fix,
                                       const kernels::Op& op) {
  const std::vector<Condition> before = conditions_of(original, op);
  for (const Condition& condition : before) {
    if (condition.unknown_name.empty()) continue;
    throw kernels::error_at(original.name, 0,
                            fmt::format("the original's `requires: {}` has the unknown name `{}`",
                                        condition.written, condition.unknown_name),
                            "only its author can say which shapes it takes: mend the line and commit it");
  }
  for (const Condition& condition : conditions_of(fix, op)) {
    if (std::ranges::count(before, condition) > 0) continue;
    const std::string how = condition.unknown_name.empty()
                                ? narrowing(condition, before)
                                : fmt::format("has the unknown name `{}`", condition.unknown_name);
    if (how.empty()) continue;
    return Refusal{"requires", fmt::format("`requires: {}` {}", condition.written, how),
                   "keep the original's conditions, and the macros and constants that they use"};
  }
  return std::nullopt;
}

/// The source with its `launch:` and `scratch:` lines made prose, and a launch that does nothing.
std::string without_launches(std::string_view bytes, const std::string& name) {
  const std::string source = kernels::decode_source(bytes, name);
  std::string text;
  std::size_t copied = 0;
  int line = 1;
  for (const kernels::Comment& comment : kernels::split_source(source).comments) {
    if (!comment.text.starts_with("launch") && !comment.text.starts_with("scratch")) continue;
    for (; line < comment.line; ++line) {
      const std::size_t next = source.find('\n', copied) + 1;
      text.append(source, copied, next - copied);
      copied = next;
    }
    copied = std::min(source.find('\n', copied), source.size());
  }
  return text.append(source, copied).append("\n// launch: none<<<1, 1>>>()\n");
}

}  // namespace

Promise read_promise(std::string_view bytes, const std::string& name, const std::filesystem::path& path) {
  Promise promise;
  try {
    promise.kernel = kernels::parse_kernel_file(bytes, name, path, {});
  } catch (const Error&) {
    promise.runs = false;
  }
  try {
    if (!promise.runs)
      promise.kernel = kernels::parse_kernel_file(without_launches(bytes, name), name, path, {});
  } catch (const Error& error) {
    throw Error(Exit::bad_input, fmt::format("what the original promises cannot be read: {}", error.what()),
                "only its author can say what it should be: mend the line and commit it");
  }
  if (promise.kernel.op.empty()) {
    throw kernels::error_at(name, 1,
                            "the original has no `// op:` line, so nothing says what it should compute",
                            "add one and commit it, or judge the file with a check of your own");
  }
  return promise;
}

std::optional<Refusal> broken_promise(const KernelFile& original, const KernelFile& fix,
                                      const kernels::Op& op) {
  if (fix.op != original.op) {
    return Refusal{"op", fmt::format("`op:` is `{}`, but the original's is `{}`", fix.op, original.op),
                   "keep the op, and mend the kernel"};
  }
  for (const Element dtype : original.dtypes) {
    if (std::ranges::count(fix.dtypes, dtype) > 0) continue;
    return Refusal{"dtypes", fmt::format("`dtypes:` lacks {}, which the original has", name_of(dtype)),
                   "keep every dtype, and mend the kernel"};
  }
  for (const std::string& name : fix.zeroed) {
    const bool is_tensor = std::ranges::count(op.tensors, name, &kernels::Tensor::name) > 0;
    if (!is_tensor || std::ranges::count(original.zeroed, name) > 0) continue;
    return Refusal{"zeroed",
                   fmt::format("`zeroed: {}` is new, and the original's callers do not clear it", name),
                   "write every element, or clear it with a launch of its own"};
  }
  return narrower_shapes(original, fix, op);
}

bool same_domain(const KernelFile& original, const KernelFile& fix, const kernels::Op& op) {
  return original.dtypes == fix.dtypes && conditions_of(original, op) == conditions_of(fix, op);
}

}  // namespace grite::harness
