#include "harness/search/outline.h"

#include <algorithm>
#include <array>

#include "harness/search/parser.h"

namespace grite::harness::editing {
namespace {

void trace_uses(Outline& code) {
  for (Variable& variable : code.variables) {
    for (const Term& term : code.terms) {
      if (term.variable == &variable) {
        const bool is_written = code.is_target(term);
        if (!is_written || variable.type.rank > 0) ++variable.reads;
        variable.varies |= is_written;
      }
      if (variable.value == nullptr || term.first < variable.value->first || term.last > variable.value->last)
        continue;
      const bool is_place = among(code.word(term.first), "threadIdx blockIdx") ||
                            (term.form == Form::call && term.parts.size() < 2 && term.type.is(Sort::integer));
      variable.varies |= is_place || (term.variable != nullptr && term.variable->varies);
    }
  }
}

}  // namespace

int binding_of(std::string_view op) {
  constexpr auto kLevels =
      std::to_array<std::string_view>({"= += -= *= /= %= &= |= ^= <<= >>=", "?", "||", "&&", "|", "^", "&",
                                       "== !=", "< <= > >=", "<< >>", "+ -", "* / %"});
  for (std::size_t i = 0; i < kLevels.size(); ++i) {
    if (among(op, kLevels.at(i))) return static_cast<int>(i) + 1;
  }
  return 0;
}

Outline::Outline(std::string_view text, const std::vector<std::string_view>& dims)
    : source(text), tokens(lex(text)) {
  Parser(*this, dims).file();
  trace_uses(*this);
}

int Outline::binding(const Term& term) const {
  if (term.form == Form::binary || term.form == Form::assignment || term.form == Form::choice)
    return binding_of(op(term));
  return term.form == Form::prefix || (term.form == Form::cast && word(term.first) == "(") ? kPrefixing
                                                                                           : kWhole;
}

std::size_t Outline::token_at(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(tokens, offset, {}, &Token::begin) -
                                  tokens.begin());
}

const Variable* Outline::find(std::string_view name, std::size_t token) const {
  const auto found = std::find_if(variables.rbegin(), variables.rend(), [&](const Variable& variable) {
    return variable.from <= token && token <= variable.to && variable.name == name;
  });
  return found == variables.rend() ? nullptr : &*found;
}

std::vector<const Variable*> Outline::visible(std::size_t token) const {
  constexpr std::size_t kMostVisible = 24;
  std::vector<const Variable*> seen;
  for (auto at = variables.rbegin(); at != variables.rend() && seen.size() < kMostVisible; ++at) {
    if (at->from <= token && token <= at->to && std::ranges::count(seen, at->name, &Variable::name) == 0)
      seen.push_back(&*at);
  }
  return seen;
}

bool Outline::mentions(std::size_t first, std::size_t last, std::string_view name) const {
  for (std::size_t i = first; i <= last && i < tokens.size(); ++i) {
    if (word(i) == name) return true;
  }
  return false;
}

bool Outline::is_target(const Term& term) const {
  const Term* parent = term.parent;
  if (parent == nullptr || parent->parts[0] != &term) return false;
  if (parent->form == Form::subscript || parent->form == Form::member || parent->form == Form::cast)
    return is_target(*parent);
  return parent->form == Form::assignment || among(op(*parent), "++ --") ||
         (parent->form == Form::prefix && op(*parent) == "&");
}

const Statement& outermost(const Statement& statement) {
  const Statement* top = &statement;
  while (top->parent != nullptr) top = top->parent;
  return *top;
}

}  // namespace grite::harness::editing
