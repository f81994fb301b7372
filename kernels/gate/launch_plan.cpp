#include "kernels/gate/launch_plan.h"

#include <algorithm>
#include <charconv>

#include "kernels/format/source_text.h"

namespace grite::kernels::gate {
namespace {

Bindings constants_of(const Harness& harness, Element dtype) {
  Bindings all = constants_for(harness.kernel(), dtype);
  for (const std::string& dim : harness.signature().dims) all.erase(dim);
  return all;
}

/// Of a plain decimal number.
std::optional<std::int32_t> decimal(std::string_view token) {
  std::int32_t number = 0;
  const auto [end, fault] = std::from_chars(token.data(), token.data() + token.size(), number);
  if (fault != std::errc() || end != token.data() + token.size() || number < 1 || token[0] == '0') return {};
  return number;
}

void append_values(Tokens& plan, std::span<const std::string> tokens, const Bindings& constants) {
  for (const std::string& token : tokens) {
    // The `+ kTile - 1)` of a division that rounds up is the `+ 255)` that it stands for.
    if (const std::size_t n = plan.size();
        token == ")" && n >= 4 && plan[n - 4] == "+" && plan[n - 2] == "-") {
      if (const auto added = decimal(plan[n - 3]), taken = decimal(plan[n - 1]); added && taken) {
        plan.resize(n - 3);
        plan.push_back(std::to_string(*added - *taken));
      }
    }
    const auto constant = constants.find(token);
    plan.push_back(constant == constants.end() ? token : std::to_string(constant->second));
  }
  plan.emplace_back(";");
}

void append_expression(Tokens& plan, const Expression& expression, const Bindings& constants) {
  const std::optional<std::int64_t> value = expression.try_evaluate(constants);
  append_values(plan, value ? Tokens{std::to_string(*value)} : tokenize(expression.text()), constants);
}

}  // namespace

Tokens launch_tokens(const Harness& harness, const Launch& launch, Element dtype) {
  const Bindings constants = constants_of(harness, dtype);
  Tokens plan;
  for (const Expression& side : launch.grid) append_expression(plan, side, constants);
  for (const Expression& side : launch.block) append_expression(plan, side, constants);
  append_expression(plan, launch.shared_bytes.value_or(Expression("0")), constants);
  return plan;
}

Tokens header_tokens(const Harness& harness, Element dtype) {
  const KernelFile& kernel = harness.kernel();
  const Bindings constants = constants_of(harness, dtype);
  Tokens plan{"op " + harness.op().digest};
  for (const Requirement& requirement : kernel.requirements) {
    plan.emplace_back("requires");
    append_expression(plan, requirement.condition, constants);
  }
  for (const Scratch& scratch : kernel.scratch) {
    plan.emplace_back(name_of(scratch.element.value_or(dtype)));
    append_expression(plan, scratch.count, constants);
  }
  for (const Signature::Pointer& buffer : harness.signature().buffers)
    plan.emplace_back(std::ranges::count(kernel.zeroed, buffer.name) > 0 ? "zeroed" : "filled");
  return plan;
}

Tokens bound_tokens(const KernelFile& kernel, Element dtype) {
  std::string code = split_source(kernel.source).code;
  for (const auto& [path, text] : kernel.headers) code += '\n' + split_source(text).code;
  const Tokens tokens = tokenize(code);
  const Bindings constants = constants_for(kernel, dtype);
  Tokens plan;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "__launch_bounds__" || tokens[i] == "__maxnreg__")
      append_values(plan, std::span(tokens).subspan(i, closing_bracket(tokens, i + 1) - i), constants);
  }
  return plan;
}

std::int64_t dynamic_shared_bytes(const Harness& harness, const Launch& launch, Element dtype) {
  if (!launch.shared_bytes) return 0;
  Bindings bindings = constants_of(harness, dtype);
  for (const Dim& dim : harness.op().dims) bindings[dim.name] = dim.most;
  try {
    return launch.shared_bytes->evaluate(bindings);
  } catch (const Error& error) {
    throw error_at(harness.kernel().name, launch.line, error.what(), error.hint());
  }
}

}  // namespace grite::kernels::gate
