#include "kernels/ops/compiled_op.h"
#include "kernels/ops/definition.h"

namespace grite::kernels::bounded {
namespace {

struct Builtin {
  std::string_view name;
  std::string_view source;
  Entry entry;
};

// Each file of builtin/ in a namespace of its own, and `kBuiltins`, which lists them.
#include "builtins.inc"

}  // namespace
}  // namespace grite::kernels::bounded

namespace grite::kernels {

std::vector<std::string> builtin_op_names() {
  std::vector<std::string> names;
  for (const bounded::Builtin& builtin : bounded::kBuiltins) names.emplace_back(builtin.name);
  return names;
}

std::string_view builtin_op_definition(std::string_view name) {
  for (const bounded::Builtin& builtin : bounded::kBuiltins) {
    if (builtin.name == name) return builtin.source;
  }
  return {};
}

std::shared_ptr<const Op> builtin_op(std::string_view name) {
  for (const bounded::Builtin& builtin : bounded::kBuiltins) {
    if (builtin.name != name) continue;
    auto op = std::make_shared<CompiledOp>(builtin.source, std::string(name) + ".op");
    op->bind(builtin.entry);
    return op;
  }
  return nullptr;
}

}  // namespace grite::kernels
