#include "harness/search/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace grite::harness::editing {
namespace {

Aspect aspect_of(const Term& term) {
  const ValueType& type = term.type.is(Sort::truth) && !term.parts.empty() ? term.parts[0]->type : term.type;
  return type.is(Sort::real) || type.is(Sort::narrow) ? Aspect::value : Aspect::index;
}

/// How tightly what stands in the term's place must bind.
int binding_around(const Outline& code, const Term& term) {
  const Term* parent = term.parent;
  if (parent == nullptr) return term.statement->role == Role::macro ? kPrefixing : kAssigning;
  const bool is_first = parent->parts[0] == &term;
  switch (parent->form) {
    case Form::binary:
      return code.binding(*parent) + (is_first ? 0 : 1);
    case Form::choice:
      return is_first ? kChoosing + 1 : kAssigning;
    case Form::prefix:
      return kPrefixing;
    case Form::cast:
      return code.binding(*parent) == kPrefixing ? kPrefixing : kAssigning;
    case Form::subscript:
    case Form::member:
    case Form::postfix:
      return is_first ? kWhole : kAssigning;
    default:
      return kAssigning;
  }
}

}  // namespace

std::string Edit::apply(std::string_view source) const {
  return fmt::format("{}{}{}", source.substr(0, begin), text, source.substr(end));
}

std::string_view stem_of(std::string_view function) {
  while (function.starts_with('_')) function.remove_prefix(1);
  if (among(function, "sqrt sqrtf rsqrt rsqrtf hsqrt hrsqrt fsqrt_rn frsqrt_rn")) return "sqrt";
  if (among(function, "exp expf exp2f expm1 expm1f hexp")) return "exp";
  if (among(function, "log logf log2f log1p log1pf")) return "log";
  if (among(function, "tanh tanhf")) return "tanh";
  if (among(function, "erf erff")) return "erf";
  if (among(function, "abs fabs fabsf")) return "abs";
  return "";
}

Vocabulary::Vocabulary(std::string_view text) {
  for (const Token& token : lex(text)) {
    if (is_real_number(token.text)) reals.insert(number_value(token.text));
    if (const std::string_view stem = stem_of(token.text); !stem.empty()) stems.insert(stem);
  }
}

bool Vocabulary::has(double real) const {
  return std::ranges::any_of(reals, [&](double known) { return std::abs(known - real) <= 1e-5 * known; });
}

std::string real_literal(double value) {
  if (std::isinf(static_cast<float>(value))) return value < 0 ? "-INFINITY" : "INFINITY";
  std::string text = fmt::format("{}", static_cast<float>(value));
  if (const std::size_t at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string Draft::operand(const Term& term, int binding) const {
  return code.binding(term) < binding ? fmt::format("({})", code.text(term)) : std::string(code.text(term));
}

void Draft::replace(const Term& term, const std::string& text, int binding, double weight) {
  const std::size_t begin = code.tokens[term.first].begin;
  const bool would_merge = text.starts_with('-') && begin > 0 && code.source[begin - 1] == '-';
  edits.push_back({begin, code.tokens[term.last].end,
                   binding < binding_around(code, term) || would_merge ? "(" + text + ")" : text,
                   aspect_of(term), weight, term.statement});
}

void Draft::respell(const Term& term, std::size_t token, std::string_view text, double weight) {
  if (text == code.word(token)) return;
  edits.push_back({code.tokens[token].begin, code.tokens[token].end, std::string(text), aspect_of(term),
                   weight, term.statement});
}

void Draft::rewrite(const Statement& statement, std::string text, Aspect aspect, double weight) {
  edits.push_back({code.tokens[statement.first].begin, code.tokens[statement.last].end, std::move(text),
                   aspect, weight, &statement});
}

std::string Draft::separator(const Statement& statement) const {
  const std::string_view before = code.source.substr(0, code.tokens[statement.first].begin);
  const std::size_t last = before.find_last_not_of(" \t");
  return last != std::string_view::npos && before[last] == '\n' ? std::string(before.substr(last)) : " ";
}

std::vector<const Variable*> Draft::names(const Term& term, Sort sort) const {
  std::vector<const Variable*> fitting = code.visible(term.first);
  std::erase_if(fitting, [&](const Variable* variable) {
    return !variable->type.is(sort) || (term.must_be_fixed && !variable->is_fixed);
  });
  return fitting;
}

}  // namespace grite::harness::editing
