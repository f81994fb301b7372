#include <fmt/format.h>

#include <algorithm>

#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

bool is_barrier(const Outline& code, const Statement& statement) {
  return statement.role == Role::action && statement.term != nullptr &&
         among(code.op(*statement.term), "__syncthreads __syncwarp sync");
}

bool touches_shared(const Outline& code, const Statement& statement) {
  return std::ranges::any_of(code.terms, [&](const Term& term) {
    const Variable* used = term.variable;
    if (used == nullptr || term.first < statement.first || term.last > statement.last) return false;
    const bool may_point_there =
        used->type.rank > 0 && (!used->is_parameter || used->type.sort == Sort::real);
    return used->is_shared || may_point_there;
  });
}

void add_barriers(Draft& draft, const Statement& statement, const Statement* next) {
  const Outline& code = draft.code;
  if (statement.role == Role::exit || is_barrier(code, statement) ||
      (next != nullptr && is_barrier(code, *next)))
    return;
  const double weight = touches_shared(code, statement)                  ? 1
                        : next != nullptr && touches_shared(code, *next) ? 0.5
                                                                         : 0.1;
  const bool is_alone = statement.parent->role != Role::block;
  for (const auto& [barrier, share] : {std::pair{"__syncthreads();", 1.0}, {"__syncwarp();", 0.5}}) {
    const std::string both =
        fmt::format("{}{}{}", code.text(statement), is_alone ? " " : draft.separator(statement), barrier);
    draft.rewrite(statement, is_alone ? "{ " + both + " }" : both, Aspect::barrier,
                  weight * share * (is_alone ? 0.3 : 1));
  }
}

/// Replaces all from the end of the token before the statement, unless that would take a comment with it.
std::size_t start_with_space(const Outline& code, const Statement& statement) {
  const std::size_t begin = code.tokens[statement.first].begin;
  const std::size_t last = code.source.find_last_not_of(" \t", begin - 1);
  return code.source[last] == '\n' ? last : last + 1;
}

void remove_statement(Draft& draft, const Statement& statement) {
  const Outline& code = draft.code;
  const std::size_t end = code.tokens[statement.last].end;
  const bool ends_line = code.source.substr(end).starts_with('\n');
  const bool is_sync = is_barrier(code, statement);
  draft.edits.push_back({ends_line ? start_with_space(code, statement) : code.tokens[statement.first].begin,
                         end, "", is_sync ? Aspect::barrier : Aspect::order, is_sync ? 0.15 : 0.3,
                         &statement});
}

void swap_statements(Draft& draft, const Statement& first, const Statement& second) {
  const Outline& code = draft.code;
  const bool is_needed = std::ranges::any_of(code.variables, [&](const Variable& variable) {
    return variable.declaration == &first && code.mentions(second.first, second.last, variable.name);
  });
  if (is_needed || (first.role == Role::declaration && second.role == Role::declaration)) return;
  const std::size_t gap = code.tokens[first.last].end;
  const bool is_sync = is_barrier(code, first) || is_barrier(code, second);
  draft.edits.push_back(
      {code.tokens[first.first].begin, code.tokens[second.last].end,
       fmt::format("{}{}{}", code.text(second),
                   code.source.substr(gap, code.tokens[second.first].begin - gap), code.text(first)),
       is_sync ? Aspect::barrier : Aspect::order, is_sync ? 0.3 : 0.15, &first});
}

/// Moves a statement of the block of a branch or a loop to before or after it, and the next one into it.
void move_across(Draft& draft, const Statement& owner, const Statement* next) {
  const Outline& code = draft.code;
  const Statement& body = *owner.children.back();
  if (body.role != Role::block || body.children.empty()) return;
  const std::size_t begin = code.tokens[owner.first].begin;
  const std::size_t end = code.tokens[owner.last].end;
  for (const Statement* moved : body.children) {
    const bool is_sync = is_barrier(code, *moved);
    if (!is_sync && moved != body.children.front() && moved != body.children.back()) continue;
    const std::size_t cut = start_with_space(code, *moved);
    const std::size_t resume = code.tokens[moved->last].end;
    const std::string rest =
        fmt::format("{}{}", code.source.substr(begin, cut - begin), code.source.substr(resume, end - resume));
    const bool stays_in_scope = std::ranges::none_of(code.terms, [&](const Term& term) {
      return term.statement == moved && term.variable != nullptr && term.variable->from > owner.first;
    });
    if (!stays_in_scope) continue;
    const Aspect aspect = is_sync ? Aspect::barrier : Aspect::order;
    const std::string gap = draft.separator(owner);
    if (moved->role != Role::declaration)
      draft.rewrite(owner, fmt::format("{}{}{}", rest, gap, code.text(*moved)), aspect, is_sync ? 0.8 : 0.3);
    draft.rewrite(owner, fmt::format("{}{}{}", code.text(*moved), gap, rest), aspect, 0.25);
  }
  if (next == nullptr || next->role == Role::declaration) return;
  const Statement& last = *body.children.back();
  const std::size_t cut = code.tokens[last.last].end;
  draft.edits.push_back({cut, code.tokens[next->last].end,
                         fmt::format("{}{}{}", draft.separator(last), code.text(*next),
                                     code.source.substr(cut, start_with_space(code, *next) - cut)),
                         is_barrier(code, *next) ? Aspect::barrier : Aspect::order, 0.15, next});
}

void edit_alone(Draft& draft, const Statement& statement) {
  const Outline& code = draft.code;
  const std::string_view text = code.text(statement);
  if (text == "__syncwarp();") draft.rewrite(statement, "__syncthreads();", Aspect::barrier, 1);
  if (text == "__syncthreads();") draft.rewrite(statement, "__syncwarp();", Aspect::barrier, 0.1);
  if (among(text, "return; break; continue;")) {
    for (const Statement* outer = statement.parent; outer != nullptr; outer = outer->parent) {
      if (outer->role != Role::loop) continue;
      for (const char* other : {"continue;", "break;"}) draft.rewrite(statement, other, Aspect::order, 1);
    }
  }
  if (statement.role == Role::branch && statement.children.size() == 1 &&
      statement.children[0]->role != Role::exit)
    draft.rewrite(statement, std::string(code.text(*statement.children[0])), Aspect::order, 0.3);
}

void start_at_zero(Draft& draft) {
  const Outline& code = draft.code;
  for (const Variable& variable : code.variables) {
    const Statement* declaration = variable.declaration;
    if (declaration == nullptr || declaration->parent == nullptr || variable.value != nullptr ||
        variable.is_shared)
      continue;
    const std::size_t end = code.tokens[variable.from - 1].end;
    draft.edits.push_back(
        {end, end, variable.type.is(Sort::real) ? " = 0.0f" : " = {}", Aspect::value, 4, declaration});
  }
}

}  // namespace

void edit_statements(Draft& draft) {
  const Outline& code = draft.code;
  start_at_zero(draft);
  for (const Statement& parent : code.statements) {
    for (std::size_t i = 0; i < parent.children.size(); ++i) {
      const Statement& statement = *parent.children[i];
      if (statement.role == Role::launch || statement.role == Role::macro || statement.role == Role::other)
        continue;
      edit_alone(draft, statement);
      const bool is_last = i + 1 == parent.children.size();
      if (parent.role == Role::loop && is_last && statement.role != Role::block)
        add_barriers(draft, statement, nullptr);
      if (parent.role != Role::block) continue;
      const Statement* next = is_last ? nullptr : parent.children[i + 1];
      if (next != nullptr && (next->role == Role::launch || next->role == Role::macro)) next = nullptr;
      add_barriers(draft, statement, next);
      if (statement.role != Role::declaration && statement.role != Role::exit)
        remove_statement(draft, statement);
      if (next != nullptr && next->role != Role::exit) swap_statements(draft, statement, *next);
      if (statement.role == Role::branch || statement.role == Role::loop) move_across(draft, statement, next);
    }
  }
}

}  // namespace grite::harness::editing
