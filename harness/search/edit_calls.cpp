#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/base/text.h"
#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

/// Functions that take the same arguments, and are mistaken for each other.
constexpr auto kFamilies = std::to_array<std::string_view>({
    "fmaxf fminf",
    "fmax fmin",
    "max min",
    "__hmax __hmin",
    "sqrtf rsqrtf",
    "sqrt rsqrt",
    "expf exp2f expm1f logf",
    "exp exp2 expm1 log",
    "__expf expf __logf",
    "logf log2f log10f log1pf",
    "tanhf tanf sinhf erff",
    "sinf cosf",
    "floorf ceilf roundf truncf",
    "__hadd __hsub __hmul __hdiv",
    "__hadd2 __hsub2 __hmul2",
    "__low2float __high2float",
    "__shfl_xor_sync __shfl_down_sync __shfl_up_sync __shfl_sync",
    "shfl_xor shfl_down shfl_up shfl",
    "__any_sync __all_sync",
    "atomicAdd atomicExch",
    "atomicMax atomicMin",
});

void exchange_callee(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const std::string_view name = code.op(term);
  for (const std::string_view family : kFamilies) {
    if (!among(name, family)) continue;
    const std::vector<std::string_view> members = split(family, ' ');
    for (const std::string_view other : members)
      draft.respell(term, term.pivot, other, other == members[0] ? 2.5 : members.size() == 2 ? 0.7 : 0.25);
  }
  const auto own = std::ranges::find(code.functions, name, &Variable::name);
  for (const Variable& other : code.functions) {
    const auto commas = std::ranges::count(code.text(other.from, other.to), ',');
    if (other.from > term.first || other.name == outermost(*term.statement).function ||
        commas + 1 != std::ssize(term.parts) || !other.type.is_like(term.type))
      continue;
    draft.respell(term, term.pivot, other.name, own != code.functions.end() ? 0.8 : 0.05);
  }
}

void edit_arguments(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  if (among(code.op(term), "fmaxf fminf max min fmax fmin")) return;
  for (std::size_t i = 0; i < term.parts.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(term.parts.size(), i + 4); ++j) {
      const Term& left = *term.parts[i];
      const Term& right = *term.parts[j];
      if (!left.type.is_like(right.type) || code.op(term).ends_with("_sync")) continue;
      const std::size_t gap = code.tokens[left.last].end;
      draft.edits.push_back(
          {code.tokens[left.first].begin, code.tokens[right.last].end,
           fmt::format("{}{}{}", code.text(right),
                       code.source.substr(gap, code.tokens[right.first].begin - gap), code.text(left)),
           left.type.is(Sort::real) ? Aspect::value : Aspect::index, j == i + 1 ? 0.5 : 0.25,
           term.statement});
    }
  }
}

/// `f(a) + b` becomes `f(a + b)`, and the other way round.
void move_brackets(Draft& draft, const Term& call) {
  const Outline& code = draft.code;
  const Term& argument = *call.parts[0];
  if (argument.form == Form::binary && code.binding(argument) >= kAdding) {
    draft.replace(call,
                  fmt::format("{}({}) {} {}", code.op(call), code.text(*argument.parts[0]), code.op(argument),
                              code.text(*argument.parts[1])),
                  code.binding(argument), 0.15);
  }
  const Term* outer = call.parent;
  if (outer == nullptr || outer->form != Form::binary || outer->parts[0] != &call ||
      code.binding(*outer) < kAdding)
    return;
  draft.replace(*outer,
                fmt::format("{}({} {} {})", code.op(call), draft.operand(argument, code.binding(*outer)),
                            code.op(*outer), code.text(*outer->parts[1])),
                kWhole, 1);
}

void wrap(Draft& draft, const Term& term) {
  const Outline& code = draft.code;
  const Term* parent = term.parent;
  const bool is_whole = parent == nullptr || parent->form != Form::binary;
  const Term& inner = term.form == Form::group ? *term.parts[0] : term;
  const double weight =
      (is_whole || term.form == Form::group ? 0.12 : 0.05) * (term.form == Form::name ? 0.5 : 1);
  const auto offer = [&](std::string_view function, double share) {
    draft.replace(term, fmt::format("{}({})", function, code.text(inner)), kWhole, weight * share);
  };
  offer("sqrtf", 1);
  offer("rsqrtf", 0.4);
  offer("expf", 0.5);
  offer("fabsf", 0.3);
  offer("tanhf", 0.3);
  offer("logf", 0.1);
  draft.replace(term, fmt::format("fmaxf({}, 0.0f)", code.text(inner)), kWhole, weight * 0.15);
  draft.replace(term, "-" + draft.operand(term, kWhole), kPrefixing, weight * (is_whole ? 1.5 : 1));
  for (const Variable& function : code.functions) {
    if (function.type.is(Sort::real) && function.from < term.first && function.to == function.from + 3 &&
        function.name != outermost(*term.statement).function)
      offer(function.name, 0.6);
  }
}

}  // namespace

void edit_calls(Draft& draft) {
  const Outline& code = draft.code;
  for (const Term& term : code.terms) {
    if (term.form == Form::call) {
      exchange_callee(draft, term);
      edit_arguments(draft, term);
      if (term.parts.size() == 1 && !stem_of(code.op(term)).empty()) move_brackets(draft, term);
    }
    if (term.form == Form::call || term.form == Form::cast) {
      for (const Term* part : term.parts) {
        const bool undoes_narrowing =
            term.type.is(Sort::narrow) && term.parent != nullptr && term.parent->form != Form::assignment;
        if (!part->type.is_like(term.type) && !undoes_narrowing) continue;
        draft.replace(term, std::string(code.text(*part)), code.binding(*part), undoes_narrowing ? 1 : 0.12);
        if (undoes_narrowing) draft.edits.back().aspect = Aspect::precision;
      }
    }
    const bool is_grouped = term.parent != nullptr && term.parent->form == Form::group;
    if (term.type.is(Sort::real) && term.form != Form::number && term.form != Form::assignment &&
        !is_grouped && !term.must_be_fixed && !code.is_target(term))
      wrap(draft, term);
  }
}

}  // namespace grite::harness::editing
