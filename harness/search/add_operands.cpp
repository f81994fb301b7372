#include <fmt/format.h>

#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

void append(Draft& draft, const Term& term, std::string_view op, std::string_view operand, double weight) {
  const int binding = binding_of(op);
  draft.replace(term, fmt::format("{} {} {}", draft.operand(term, binding), op, operand), binding, weight);
}

void add_to_real(Draft& draft, const Term& term, double weight) {
  const Outline& code = draft.code;
  if (draft.ratio != 0) {
    draft.replace(term, fmt::format("{} * {}", real_literal(draft.ratio), draft.operand(term, kMultiplying)),
                  kMultiplying, weight * 20);
  }
  for (const double constant : draft.wanted.reals) {
    if (constant == 0 || constant == 1 || draft.own.has(constant)) continue;
    const bool is_epsilon = constant < 1e-3;
    append(draft, term, is_epsilon ? "+" : "*", real_literal(constant), weight * 8);
    append(draft, term, is_epsilon ? "*" : "+", real_literal(constant), weight * 0.3);
  }
  for (const char* op : {"+", "-"}) append(draft, term, op, "1.0f", weight * 0.5);
  for (const char* factor : {"0.5f", "2.0f"}) append(draft, term, "*", factor, weight * 0.3);
  draft.replace(term, "1.0f / " + draft.operand(term, kPrefixing), kMultiplying, weight * 0.5);
  for (const Variable* name : draft.names(term, Sort::real)) {
    append(draft, term, "*", name->name, weight);
    append(draft, term, "-", name->name, weight * 0.7);
    append(draft, term, "/", name->name, weight * 0.5);
    append(draft, term, "+", name->name, weight * 0.4);
  }
  for (const Variable* name : draft.names(term, Sort::integer)) {
    if (name->varies || code.mentions(term.first, term.last, name->name)) continue;
    append(draft, term, "/", name->name, weight);
    append(draft, term, "*", name->name, weight * 0.15);
    append(draft, term, "/", fmt::format("sqrtf(float({}))", name->name), weight * 0.8);
  }
}

void add_to_integer(Draft& draft, const Term& term, double weight) {
  const Outline& code = draft.code;
  append(draft, term, "-", "1", weight);
  append(draft, term, "+", "1", weight);
  append(draft, term, "*", "2", weight * 0.3);
  append(draft, term, "/", "2", weight * 0.3);
  const bool is_launched = term.statement->role == Role::launch;
  const bool is_argument = term.parent != nullptr && term.parent == term.statement->term;
  if (is_launched && !is_argument) append(draft, term, "*", "sizeof(float)", weight * 3);
  const std::vector<const Variable*> names = draft.names(term, Sort::integer);
  const bool is_index = term.parent != nullptr && term.parent->form == Form::subscript;
  for (const Variable* name : names) {
    if (code.mentions(term.first, term.last, name->name)) continue;
    append(draft, term, "+", name->name, weight * (name->varies ? 0.6 : 0.15));
    append(draft, term, "-", name->name, weight * 0.15);
    if (name->varies) continue;
    append(draft, term, "*", name->name, weight * (is_launched ? 4 : 0.6));
    if (!is_index) {
      draft.replace(term, fmt::format("min(int({}), {})", code.text(term), name->name), kWhole, weight * 0.2);
      continue;
    }
    draft.replace(term, fmt::format("blockIdx.x * {} + {}", name->name, draft.operand(term, kAdding)),
                  kAdding, weight * 0.4);
    for (const Variable* row : names) {
      if (!row->varies || code.mentions(term.first, term.last, row->name) || !name->is_parameter) continue;
      draft.replace(term, fmt::format("{} * {} + {}", row->name, name->name, draft.operand(term, kAdding)),
                    kAdding, weight * 0.2);
    }
  }
  if (is_launched || term.must_be_fixed) return;
  append(draft, term, "+", "threadIdx.x", weight * 0.3);
  append(draft, term, "*", "blockDim.x", weight * 0.5);
  append(draft, term, "*", "gridDim.x", weight * 0.3);
  if (code.text(term) == "threadIdx.x")
    draft.replace(term, "blockIdx.x * blockDim.x + threadIdx.x", kAdding, weight * 2);
}

/// `a += b` becomes `a = a * name + b`.
void scale_accumulator(Draft& draft, const Term& term) {
  const std::string_view target = draft.code.text(*term.parts[0]);
  for (const Variable* name : draft.names(term, Sort::real)) {
    if (name->name == target || draft.code.mentions(term.first, term.last, name->name)) continue;
    draft.replace(
        term,
        fmt::format("{} = {} * {} + {}", target, target, name->name, draft.operand(*term.parts[1], kAdding)),
        kAssigning, 0.15);
  }
}

}  // namespace

void add_operands(Draft& draft) {
  const Outline& code = draft.code;
  for (const Term& term : code.terms) {
    if (term.form == Form::assignment && code.op(term) == "+=" && term.type.is(Sort::real))
      scale_accumulator(draft, term);
    const bool is_discarded = term.statement->role == Role::action && term.statement->term == &term;
    if (term.form == Form::assignment || term.form == Form::group || is_discarded || code.is_target(term) ||
        among(code.op(term), "++ --"))
      continue;
    const bool is_grouped = term.parent != nullptr && term.parent->form == Form::group;
    const Term* parent = is_grouped ? term.parent->parent : term.parent;
    const bool is_operand =
        parent != nullptr && ((parent->form == Form::binary && code.binding(*parent) > kComparing) ||
                              parent->form == Form::prefix);
    // An operand of a product gains a factor when the product does.
    const double weight = !is_operand ? 0.1 : code.binding(*parent) == kAdding ? 0.04 : 0.01;
    if (term.type.is(Sort::real) && term.form != Form::number) add_to_real(draft, term, weight);
    if (term.type.is(Sort::integer) && (term.form != Form::number || term.statement->role == Role::launch))
      add_to_integer(draft, term, weight);
  }
}

}  // namespace grite::harness::editing
