#include <fmt/format.h>

#include <array>

#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

struct Exchange {
  std::string_view from;
  std::string_view to;
  double weight;
};

/// Operators that are mistaken for each other. The way to the one that code uses more weighs more.
constexpr auto kExchanges = std::to_array<Exchange>({
    {"+", "-", 0.5},   {"+", "*", 0.25},  {"+", "/", 0.04},  {"-", "+", 1.6},    {"-", "*", 0.15},
    {"-", "/", 0.08},  {"*", "/", 0.4},   {"*", "+", 0.3},   {"*", "-", 0.08},   {"/", "*", 1.5},
    {"/", "%", 0.5},   {"/", "+", 0.1},   {"/", "-", 0.1},   {"%", "/", 1.2},    {"%", "*", 0.2},
    {"<", "<=", 0.35}, {"<", ">", 0.2},   {"<", ">=", 0.2},  {"<", "==", 0.05},  {"<=", "<", 5},
    {"<=", ">=", 0.5}, {"<=", ">", 0.8},  {"<=", "==", 0.3}, {">", ">=", 1.2},   {">", "<", 1.5},
    {">", "<=", 0.3},  {">", "==", 0.1},  {">=", ">", 1.5},  {">=", "<", 1.5},   {">=", "<=", 0.3},
    {">=", "==", 0.1}, {"==", "!=", 0.5}, {"==", "<", 0.3},  {"==", ">=", 0.2},  {"==", "<=", 0.1},
    {"!=", "==", 4},   {"!=", "<", 0.8},  {"&&", "||", 1},   {"||", "&&", 2},    {"<<", ">>", 1.5},
    {">>", "<<", 1},   {"&", "|", 0.5},   {"&", "%", 0.5},   {"&", "^", 0.2},    {"|", "&", 1},
    {"|", "^", 0.5},   {"^", "&", 0.3},   {"^", "|", 0.3},   {"^", "+", 0.2},    {"=", "+=", 0.8},
    {"=", "*=", 0.15}, {"=", "-=", 0.08}, {"=", "/=", 0.05}, {"+=", "=", 0.5},   {"+=", "-=", 0.15},
    {"+=", "*=", 0.1}, {"-=", "+=", 6},   {"-=", "=", 0.5},  {"*=", "/=", 1.5},  {"*=", "+=", 1},
    {"*=", "=", 0.4},  {"/=", "*=", 0.7}, {"/=", "-=", 0.1}, {"<<=", ">>=", 2},  {">>=", "<<=", 0.5},
    {"^=", "=", 0.3},  {"|=", "^=", 1},   {"&=", "^=", 1},   {"++", "--", 0.08}, {"--", "++", 4},
});

bool is_in_loop(const Statement* statement) {
  while (statement != nullptr && statement->role != Role::loop) statement = statement->parent;
  return statement != nullptr;
}

void exchange_operator(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const Term& left = *term.parts[0];
  for (const auto& [from, to, weight] : kExchanges) {
    if (from != code.op(term) || (to == "%" && (!term.type.is(Sort::integer) || term.must_be_fixed)))
      continue;
    if (term.type.rank > 0 && !among(to, "+ - += -= ++ --")) continue;
    double share = 1;
    if (from == "=") {
      // A loop that overwrites one variable without reading it keeps only its last turn.
      const bool forgets = left.form == Form::name && is_in_loop(term.statement) &&
                           !code.mentions(term.pivot, term.last, code.text(left));
      share = forgets ? 6 : 0.5;
    }
    if (among(from, "< <= > >=") && from[0] == to[0] && !left.type.is(Sort::integer)) share = 0.1;
    draft.respell(term, term.pivot, to, weight * share);
    if (to == "=" && left.form == Form::subscript) {
      // Adding to an element reads it, which is a fault of order if nothing has written it.
      draft.respell(term, term.pivot, to, 1);
      draft.edits.back().aspect = Aspect::order;
    }
  }
}

void edit_operands(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const Term& left = *term.parts[0];
  const Term& right = *term.parts[1];
  const std::string_view op = code.op(term);
  const int binding = code.binding(term);
  if (among(op, "- / % << >>") && term.type.rank == 0) {
    draft.replace(
        term, fmt::format("{} {} {}", draft.operand(right, binding), op, draft.operand(left, binding + 1)),
        binding, op == "-" ? 0.4 : 0.2);
  }
  for (const Term* kept : {&left, &right}) {
    if (kept->type.is(Sort::truth) != term.type.is(Sort::truth) || kept->type.rank != term.type.rank)
      continue;
    const Term& dropped = kept == &left ? right : left;
    const bool is_foreign =
        dropped.form == Form::number && !draft.wanted.has(number_value(code.text(dropped)));
    const double weight = (kept == &left || among(op, "+ * && ||") ? 0.2 : 0.04) * (is_foreign ? 5 : 1);
    draft.replace(term, std::string(code.text(*kept)), code.binding(*kept), weight);
  }
  // `-2 * x` without its 2 is `-x`.
  if (op == "*" && left.form == Form::prefix && code.op(left) == "-" && left.parts[0]->form == Form::number)
    draft.replace(term, "-" + draft.operand(right, kWhole), kPrefixing, 3);
  if (binding < kAdding) return;
  if (left.form == Form::binary && code.binding(left) >= kAdding) {
    draft.replace(term,
                  fmt::format("{} {} ({} {} {})", code.text(*left.parts[0]), code.op(left),
                              code.text(*left.parts[1]), op, code.text(right)),
                  code.binding(left),
                  among(code.op(left), "- /") || code.binding(left) > binding ? 0.15 : 0.01);
  }
  if (right.form == Form::binary && code.binding(right) > binding) {
    draft.replace(term,
                  fmt::format("({} {} {}) {} {}", code.text(left), op, code.text(*right.parts[0]),
                              code.op(right), code.text(*right.parts[1])),
                  code.binding(right), 0.15);
  }
  if (op == "/" && term.type.is(Sort::integer)) {
    const std::string divisor = draft.operand(right, kPrefixing);
    const double size = number_value(divisor);
    const std::string rest = is_number(divisor) && size > 1 ? fmt::format("{}", size - 1) : divisor + " - 1";
    const Term& dividend = left.form == Form::group ? *left.parts[0] : left;
    draft.replace(term, fmt::format("({} + {}) / {}", draft.operand(dividend, kAdding), rest, divisor),
                  kMultiplying, term.statement->role == Role::launch && left.form != Form::group ? 3 : 0.4);
  }
  // `a * b + c` with `a` and `c` exchanged transposes an index.
  if (op == "+" && term.type.is(Sort::integer) && left.form == Form::binary && code.op(left) == "*") {
    draft.replace(term,
                  fmt::format("{} * {} + {}", draft.operand(right, kMultiplying), code.text(*left.parts[1]),
                              code.text(*left.parts[0])),
                  kAdding, 0.25);
  }
}

void edit_choice(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  draft.replace(term,
                fmt::format("{} ? {} : {}", code.text(*term.parts[0]), code.text(*term.parts[2]),
                            code.text(*term.parts[1])),
                kChoosing, 0.2);
  for (const Term* kept : {term.parts[1], term.parts[2]})
    draft.replace(term, std::string(code.text(*kept)), code.binding(*kept), 0.08);
}

void swap_subscripts(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const Term& inner = *term.parts[0];
  draft.replace(term,
                fmt::format("{}[{}][{}]", code.text(*inner.parts[0]), code.text(*term.parts[1]),
                            code.text(*inner.parts[1])),
                kWhole, 0.8);
  draft.edits.back().aspect = Aspect::index;
}

}  // namespace

void edit_operators(Draft& draft) {
  const Outline& code = draft.code;
  for (const Term& term : code.terms) {
    const std::string_view op = code.op(term);
    if (term.form == Form::binary || term.form == Form::assignment || among(op, "++ --"))
      exchange_operator(draft, term);
    if (term.form == Form::binary) edit_operands(draft, term);
    if (term.form == Form::choice) edit_choice(draft, term);
    if (term.form == Form::subscript && term.parts[0]->form == Form::subscript) swap_subscripts(draft, term);
    const bool is_sign = term.form == Form::prefix && among(op, "- ! ~ +");
    if (is_sign || (term.form == Form::group && code.binding(*term.parts[0]) < kPrefixing))
      draft.replace(term, std::string(code.text(*term.parts[0])), kWhole, is_sign ? 0.6 : 0.08);
    if (term.form == Form::prefix && op == "+") draft.respell(term, term.pivot, "-", 10);
  }
}

}  // namespace grite::harness::editing
