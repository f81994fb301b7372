#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "grite/base/text.h"
#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

/// From 0 to 1: how much of two names is the same at their starts and ends.
double likeness(std::string_view a, std::string_view b) {
  const auto front = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto back = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  return std::min(1.0, static_cast<double>(front + back) / static_cast<double>(std::max(a.size(), b.size())));
}

/// Whether any launch has a second axis.
bool is_planar(const Outline& code) {
  return code.mentions(0, code.tokens.size(), "dim3");
}

void edit_coordinate(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const std::string_view name = code.word(term.first);
  for (const std::string_view other : {"threadIdx", "blockIdx", "blockDim", "gridDim"}) {
    const bool is_akin = other.ends_with("Idx") == name.ends_with("Idx");
    draft.respell(term, term.first, other, is_akin ? 0.8 : other.front() == name.front() ? 0.3 : 0.12);
  }
  const bool planar = is_planar(code);
  draft.respell(term, term.last, "x", planar ? 1.2 : 10);
  if (planar) {
    draft.respell(term, term.last, "y", 1.2);
    draft.respell(term, term.last, "z", 0.1);
  }
  for (const Variable* other : draft.names(term, Sort::integer))
    draft.replace(term, std::string(other->name), kWhole,
                  other->varies == name.ends_with("Idx") ? 0.1 : 0.03);
}

void edit_member(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const std::string_view record = term.parts[0]->type.name;
  if (among(code.op(term), "x y z w")) {
    for (const std::string_view lane : split(record.ends_with('4') ? "x y z w" : "x y", ' '))
      draft.respell(term, term.pivot, lane, 0.6);
    return;
  }
  for (const Variable& field : code.fields) {
    if (field.type.is_like(term.type)) draft.respell(term, term.pivot, field.name, 0.6);
  }
}

/// A name that is not declared: a slip of the pen, or one of the op's tensors in a launch.
void edit_stranger(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  if (term.statement->role == Role::launch || term.statement->role == Role::macro) return;
  for (const Variable* other : code.visible(term.first)) {
    draft.respell(term, term.first, other->name, 0.2 + (3 * likeness(other->name, code.text(term))));
    draft.edits.back().aspect = Aspect::syntax;
  }
}

void edit_variable(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const Variable& current = *term.variable;
  const bool is_written = code.is_target(term);
  std::vector<const Variable*> others = code.visible(term.first);
  std::erase_if(others, [&](const Variable* other) {
    const bool are_arrays = other->type.rank == 1 && current.type.rank == 1 &&
                            other->type.sort != Sort::integer && term.parent != nullptr &&
                            term.parent->form == Form::subscript;
    const bool is_moved = term.parent != nullptr && term.parent->form == Form::assignment;
    return other == &current || !(other->type.is_like(current.type) || are_arrays) ||
           (is_written && other->is_const && !(is_moved && other->type.rank > 0)) ||
           (term.must_be_fixed && !other->is_fixed);
  });
  for (const Variable* other : others) {
    double weight = 0.7 / std::sqrt(static_cast<double>(others.size()));
    weight *= 1 + likeness(other->name, current.name);
    if (other->varies != current.varies) weight *= current.type.is(Sort::integer) ? 0.25 : 0.7;
    if (!other->type.is_like(current.type)) weight *= 0.3;
    if (other->declaration == current.declaration) weight *= 1.5;
    draft.respell(term, term.first, other->name, weight);
  }
  if (!current.type.is(Sort::integer) || is_written || term.must_be_fixed ||
      term.statement->role == Role::launch)
    return;
  for (const std::string_view other :
       split(current.varies ? "threadIdx.x blockIdx.x" : "blockDim.x gridDim.x", ' '))
    draft.respell(term, term.first, other, 0.06);
}

void retype(Draft& draft, std::size_t token, const Statement* statement, double weight) {
  const Outline& code = draft.code;
  const std::string_view name = code.word(token);
  const auto offer = [&](const char* other, Aspect aspect, double share) {
    draft.edits.push_back(
        {code.tokens[token].begin, code.tokens[token].end, other, aspect, weight * share, statement});
  };
  if (token > 0 && among(code.word(token - 1), "unsigned long signed")) return;
  if (name == "float") return offer("double", Aspect::precision, 0.03);
  if (among(name, "short char int8_t uint8_t int16_t uint16_t")) return offer("int", Aspect::index, 3);
  if (among(name, "unsigned size_t uint32_t")) return offer("int", Aspect::index, 0.2);
  if (!among(name, "double bool auto") && name.find("int") == std::string_view::npos && name != "long")
    offer("float", Aspect::precision, 2);
}

}  // namespace

void edit_names(Draft& draft) {
  for (const Term& term : draft.code.terms) {
    if (term.form == Form::coordinate) edit_coordinate(draft, term);
    if (term.form == Form::member) edit_member(draft, term);
    if (term.form == Form::name && term.variable != nullptr) edit_variable(draft, term);
    if (term.form == Form::name && term.variable == nullptr && term.type.is(Sort::unknown))
      edit_stranger(draft, term);
    if (draft.code.op(term) == "sizeof" && term.last == term.first + 3) {
      for (const char* other : {"float", "scalar_t"}) draft.respell(term, term.first + 2, other, 1);
    }
  }
}

void edit_types(Draft& draft) {
  const Outline& code = draft.code;
  const auto is_plain = [](const ValueType& type) {
    return type.sort == Sort::integer || type.sort == Sort::real || type.sort == Sort::narrow;
  };
  for (const Variable& variable : code.variables) {
    const bool is_pointer = variable.type.rank > 0 && (variable.is_parameter || variable.value != nullptr);
    if (variable.type_token == 0 || is_pointer || !is_plain(variable.type)) continue;
    retype(draft, variable.type_token, variable.declaration, 1);
    if (variable.type.is(Sort::integer) && variable.value != nullptr &&
        (variable.value->type.is(Sort::real) || variable.value->type.is(Sort::narrow))) {
      const Token& word = code.tokens[variable.type_token];
      draft.edits.push_back({word.begin, word.end, "float", Aspect::value, 10, variable.declaration});
    }
  }
  for (const Variable& function : code.functions) {
    if (function.type.rank == 0 && is_plain(function.type)) retype(draft, function.type_token, nullptr, 0.3);
  }
  for (const Term& term : code.terms) {
    if (term.form == Form::cast && term.type.rank == 0 && is_plain(term.type))
      retype(draft, term.pivot, term.statement, 0.2);
    if (term.form != Form::binary || binding_of(code.op(term)) < kAdding) continue;
    const bool is_narrow = term.parts[0]->type.is(Sort::narrow) || term.parts[1]->type.is(Sort::narrow);
    const bool truncates = term.type.is(Sort::integer) && code.op(term) == "/" && term.parent != nullptr &&
                           term.parent->type.is(Sort::real) && term.parent->form != Form::subscript;
    if (!is_narrow && !truncates) continue;
    const auto widened = [&](const Term& part, int binding) {
      return part.type.is(Sort::real) ? draft.operand(part, binding)
                                      : fmt::format("float({})", code.text(part));
    };
    const int binding = code.binding(term);
    draft.replace(term,
                  fmt::format("{} {} {}", widened(*term.parts[0], binding), code.op(term),
                              widened(*term.parts[1], binding + 1)),
                  binding, 3);
    draft.edits.back().aspect = is_narrow ? Aspect::precision : Aspect::value;
  }
}

void edit_punctuation(Draft& draft, int line) {
  const Outline& code = draft.code;
  for (std::size_t i = 0; i < code.tokens.size(); ++i) {
    const Token& token = code.tokens[i];
    const bool ends_line = i + 1 == code.tokens.size() || code.tokens[i + 1].line > token.line;
    const bool is_just_before = ends_line && i + 1 < code.tokens.size() && code.tokens[i + 1].line == line;
    if ((token.line != line && !is_just_before) || token.begin == token.end) continue;
    const auto offer = [&](std::size_t begin, const char* text, double weight) {
      draft.edits.push_back({begin, token.end, text, Aspect::syntax, weight});
    };
    if (ends_line && !among(token.text, "; { }")) offer(token.end, ";", 5);
    if (i + 1 == code.tokens.size()) offer(token.end, "\n}", 1);
    if (among(token.text, "( ) ] } const")) offer(token.begin, "", 0.3);
    if (among(code.word(i + 1), "; { ) ]") && !among(token.text, "; {")) {
      offer(token.end, ")", 0.5);
      offer(token.end, "]", 0.2);
    }
  }
  for (const Variable& variable : code.variables) {
    if (variable.type_token == 0 || code.word(variable.type_token - 1) != "const") continue;
    const auto is_written = [&](const Term& term) {
      return term.variable == &variable && code.is_target(term);
    };
    if (variable.type.rank > 0 || std::ranges::none_of(code.terms, is_written)) continue;
    draft.edits.push_back({code.tokens[variable.type_token - 1].begin, code.tokens[variable.type_token].begin,
                           "", Aspect::syntax, 20, variable.declaration});
  }
}

}  // namespace grite::harness::editing
