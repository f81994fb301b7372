#include <fmt/format.h>

#include <algorithm>

#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

/// `index < limit`
struct Bound {
  std::string index;
  std::string_view limit;
  double weight = 0;
};

/// Whether the tokens use `index`, themselves or through the value of a variable.
bool depends_on(const Outline& code, std::size_t first, std::size_t last, const Variable& index) {
  for (std::size_t i = first; i <= last; ++i) {
    const Variable* used = is_name(code.word(i)) ? code.find(code.word(i), i) : nullptr;
    if (used == &index) return true;
    if (used != nullptr && used->value != nullptr &&
        code.mentions(used->value->first, used->value->last, index.name))
      return true;
  }
  return false;
}

bool is_tested_around(const Outline& code, const Statement& statement, std::string_view index) {
  for (const Statement* outer = statement.parent; outer != nullptr; outer = outer->parent) {
    if (outer->term != nullptr && code.mentions(outer->term->first, outer->term->last, index)) return true;
  }
  return false;
}

std::vector<Bound> bounds_for(const Outline& code, const Statement& statement, std::size_t first,
                              std::size_t last) {
  std::vector<Bound> bounds;
  const std::vector<const Variable*> names = code.visible(first);
  const auto limit = [&](const std::string& index, double weight) {
    for (const Variable* name : names) {
      if (name->type.is(Sort::integer) && !name->varies)
        bounds.push_back({index, name->name, weight * (name->is_fixed ? 0.2 : 1)});
    }
  };
  for (const Variable* index : names) {
    if (index->type.is(Sort::integer) && index->varies && depends_on(code, first, last, *index))
      limit(std::string(index->name), is_tested_around(code, statement, index->name) ? 0.1 : 1);
  }
  for (const Term& term : code.terms) {
    const bool is_sum = term.form == Form::binary && code.op(term) == "+" && term.type.is(Sort::integer);
    if (term.first < first || term.last > last || !is_sum) continue;
    limit(std::string(code.text(term)), 0.4);
    // In `a * n + b + c` the compiler's grouping hides `b + c`.
    if (const Term& left = *term.parts[0]; left.form == Form::binary && code.op(left) == "+")
      limit(std::string(code.text(left.parts[1]->first, term.last)), 0.5);
  }
  return bounds;
}

void guard_action(Draft& draft, const Statement& statement) {
  const Outline& code = draft.code;
  const std::string_view text = code.text(statement);
  for (const Bound& bound : bounds_for(code, statement, statement.first, statement.last)) {
    draft.rewrite(statement, fmt::format("if ({} < {}) {}", bound.index, bound.limit, text), Aspect::guard,
                  0.8 * bound.weight);
  }
  const Term& term = *statement.term;
  const bool stores = term.form == Form::assignment && term.parts[0]->form == Form::subscript;
  const bool is_shared = term.form == Form::assignment && term.parts[0]->variable != nullptr &&
                         term.parts[0]->variable->is_shared;
  if (!stores && !is_shared && !code.op(term).starts_with("atomic")) return;
  for (const char* leader : {"threadIdx.x == 0", "threadIdx.x % 32 == 0"})
    draft.rewrite(statement, fmt::format("if ({}) {}", leader, text), Aspect::order, 0.4);
  if (code.op(term) != "+=") return;
  draft.rewrite(statement,
                fmt::format("atomicAdd(&{}, {});", code.text(*term.parts[0]), code.text(*term.parts[1])),
                Aspect::order, 3);
}

void guard_after(Draft& draft, const Variable& index) {
  const Outline& code = draft.code;
  const Statement& statement = *index.declaration;
  if (statement.parent == nullptr || statement.parent->role != Role::block) return;
  const Statement* owner = statement.parent->parent;
  const bool is_in_loop = owner != nullptr && owner->role == Role::loop;
  if (!is_in_loop && !outermost(statement).returns_void) return;
  for (const Variable* limit : code.visible(statement.last)) {
    if (!limit->type.is(Sort::integer) || limit->varies || limit->is_fixed) continue;
    draft.rewrite(statement,
                  fmt::format("{}{}if ({} >= {}) {};", code.text(statement), draft.separator(statement),
                              index.name, limit->name, is_in_loop ? "continue" : "return"),
                  Aspect::guard, 0.7);
  }
}

void guard_load(Draft& draft, const Term& load) {
  const Outline& code = draft.code;
  const bool is_converted =
      load.parent != nullptr && load.parent->form == Form::cast && load.parent->type.is(Sort::real);
  const Term& term = is_converted ? *load.parent : load;
  const std::string value =
      term.type.is(Sort::real) ? std::string(code.text(term)) : fmt::format("float({})", code.text(term));
  for (const Bound& bound : bounds_for(code, *term.statement, term.first, term.last)) {
    for (const auto& [neutral, share] : {std::pair{"0.0f", 0.4}, {"-INFINITY", 0.1}}) {
      draft.replace(term, fmt::format("{} < {} ? {} : {}", bound.index, bound.limit, value, neutral),
                    kChoosing, share * bound.weight);
      draft.edits.back().aspect = Aspect::guard;
    }
  }
}

/// For a condition under which the code returns, continues or breaks.
void widen_exit(Draft& draft, const Term& condition) {
  const Outline& code = draft.code;
  const Statement& body = outermost(*condition.statement);
  for (const Bound& bound : bounds_for(code, *condition.statement, condition.first, body.last)) {
    if (code.find(bound.index, condition.first) == nullptr) continue;
    draft.replace(condition, fmt::format("{} || {} >= {}", code.text(condition), bound.index, bound.limit),
                  kChoosing + 1, 0.6 * bound.weight);
    draft.edits.back().aspect = Aspect::guard;
  }
}

void strengthen(Draft& draft, const Term& condition, std::size_t last) {
  const Outline& code = draft.code;
  if (among(code.word(condition.last + 2), "return continue break")) return widen_exit(draft, condition);
  // The bounds are those that the condition itself can see.
  for (const Bound& bound : bounds_for(code, *condition.statement, condition.first, last)) {
    const std::string test = fmt::format("{} < {}", bound.index, bound.limit);
    const bool is_in_scope = std::ranges::all_of(lex(test), [&](const Token& token) {
      return !is_name(token.text) || code.find(token.text, condition.first) != nullptr ||
             among(token.text, "threadIdx blockIdx blockDim x y");
    });
    if (!is_in_scope || code.text(condition).find(test) != std::string_view::npos) continue;
    const double weight =
        bound.weight * (code.mentions(condition.first, condition.last, bound.index) ? 0.1 : 0.6);
    draft.replace(condition, fmt::format("{} && {}", draft.operand(condition, kConjoining), test),
                  kConjoining, weight);
    draft.edits.back().aspect = Aspect::guard;
  }
}

}  // namespace

void add_guards(Draft& draft) {
  const Outline& code = draft.code;
  for (const Statement& statement : code.statements) {
    if (statement.term == nullptr || statement.parent == nullptr) continue;
    const bool heads_loop =
        statement.parent->role == Role::loop && statement.parent->children.back() != &statement;
    if (statement.role == Role::action && !heads_loop) guard_action(draft, statement);
    if (statement.role == Role::branch || statement.role == Role::loop)
      strengthen(draft, *statement.term, statement.last);
  }
  for (const Variable& variable : code.variables) {
    if (variable.declaration != nullptr && variable.varies && variable.type.is(Sort::integer))
      guard_after(draft, variable);
  }
  for (const Term& term : code.terms) {
    if (term.form == Form::choice) strengthen(draft, *term.parts[0], term.last);
    if (term.form == Form::subscript && (term.type.is(Sort::real) || term.type.is(Sort::narrow)) &&
        !code.is_target(term))
      guard_load(draft, term);
  }
}

}  // namespace grite::harness::editing
