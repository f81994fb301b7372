#include "harness/search/clues.h"

#include <algorithm>
#include <cmath>

namespace grite::harness::editing {
namespace {

using kernels::Failure;
using kernels::Fault;
/// In the order of Aspect: value, index, guard, barrier, order, precision, syntax.
using Leanings = std::array<double, 7>;

Leanings leanings_of_mismatch(const Failure& failure) {
  std::int32_t longest = 0;
  for (const auto& [dim, size] : failure.shape) longest = std::max(longest, size);
  const double precision = failure.dtype == "f32" ? 0.05 : 5;
  // What goes wrong with one element is seldom a matter of indices; what needs many, seldom of the formula.
  if (failure.pattern.find("only") != std::string::npos &&
      failure.pattern.find("column") != std::string::npos)
    return {0.6, 1.2, 0.5, 0.1, 0.6, precision, 0.05};
  if (longest <= 1) return {1.5, 0.4, 0.4, 0.02, 0.5, precision, 0.05};
  if (longest <= 4) return {1.2, 0.7, 0.4, 0.03, 0.6, precision, 0.05};
  return {0.7, 1, 0.4, 0.1, 0.7, precision, 0.05};
}

Leanings leanings_of(const Failure& failure) {
  switch (failure.fault) {
    case Fault::mismatch:
      return leanings_of_mismatch(failure);
    case Fault::out_of_bounds:
      return {0.01, 1, 1, 0.01, 0.1, 0.02, 0.05};
    case Fault::misaligned:
      return {0.01, 1, 0.3, 0.01, 0.2, 0.05, 0.05};
    case Fault::unwritten_output:
      return {0.1, 1, 0.05, 0.02, 0.8, 0.01, 0.05};
    case Fault::input_modified:
      return {0.3, 1, 0.1, 0.01, 2, 0.01, 0.05};
    case Fault::race:
      return {0.02, 0.6, 0.1, 8, 1, 0.01, 0.05};
    case Fault::hang:
      return {0.02, 1, 0.05, 2, 1.5, 0.01, 0.05};
    case Fault::compile_error:
      return {0.1, 0.1, 0.001, 0.001, 0.05, 0.5, 10};
  }
  return {};
}

int line_at(const Outline& code, std::size_t offset) {
  return code.tokens[std::min(code.token_at(offset), code.tokens.size() - 1)].line;
}

}  // namespace

double ratio_of(const Failure& failure) {
  if (failure.fault != Fault::mismatch || !failure.element) return 0;
  const double ratio = failure.element->expected / failure.element->got;
  if (!std::isnormal(ratio) || std::abs(ratio - 1) < 0.05 || std::abs(std::log10(std::abs(ratio))) > 3.1)
    return 0;
  const double unit = std::pow(10, std::floor(std::log10(std::abs(ratio))) - 1);
  const double round = std::round(ratio / unit) * unit;
  return std::abs(ratio - round) < 2e-4 * std::abs(ratio) ? round : 0;
}

Clues::Clues(const Draft& draft, const Failure& failure) : draft_(draft), aspects_(leanings_of(failure)) {
  const Outline& code = draft.code;
  const Words words = words_of(code.source);
  for (const std::size_t phrase : phrases_of(words)) ++phrases_[phrase];
  for (const Variable& function : code.functions) {
    if (std::ranges::count(words, function.name) == 1) uncalled_.insert(function.name);
  }
  suspect_lines(failure);
}

/// The lines that the failure names; then, less and less, those that control them or give them their values.
void Clues::suspect_lines(const Failure& failure) {
  const Outline& code = draft_.code;
  if (failure.line > 0) lines_[failure.line] = 3;
  for (std::size_t at = failure.message.find("line "); at != std::string::npos;
       at = failure.message.find("line ", at + 1)) {
    const double line = number_value(std::string_view(failure.message).substr(at + 5, 7));
    if (line > 0 && line < 1e7) lines_[static_cast<int>(line)] = 3;
  }
  if (failure.fault == Fault::unwritten_output || failure.fault == Fault::input_modified) {
    for (const Term& term : code.terms) {
      if (term.variable != nullptr && term.type.rank > 0 && !term.variable->is_shared && code.is_target(term))
        lines_[code.tokens[term.first].line] = 2;
    }
  }
  if (lines_.empty()) return;
  elsewhere_ = failure.fault == Fault::compile_error ? 0.05 : 0.3;
  const auto raise = [&](std::size_t token, double level) {
    double& known = lines_[code.tokens[token].line];
    known = std::max({known, level, elsewhere_});
  };
  for (int round = 0; round < 3; ++round) {
    for (const Term& term : code.terms) {
      const auto suspect = lines_.find(code.tokens[term.first].line);
      if (suspect == lines_.end()) continue;
      const double level = suspect->second * 0.7;
      for (const Statement* outer = term.statement; outer != nullptr; outer = outer->parent) {
        if (outer->role != Role::block) raise(outer->first, level);
      }
      if (term.variable == nullptr) continue;
      if (term.variable->declaration != nullptr) raise(term.variable->declaration->first, level);
      for (const Term& other : code.terms) {
        const bool sets_it = other.variable == term.variable && code.is_target(other);
        const bool passes_it = term.variable->is_parameter && other.form == Form::call &&
                               code.op(other) == outermost(*term.statement).function;
        if (sets_it || passes_it) raise(other.first, level);
      }
    }
  }
  for (const Statement& statement : code.statements) {
    if (statement.role == Role::launch) raise(statement.first, failure.fault == Fault::race ? 0.1 : 0.8);
  }
}

double Clues::by_place(const Edit& edit) const {
  const Outline& code = draft_.code;
  const int first = line_at(code, edit.begin);
  const int last = std::max(first, line_at(code, edit.end - std::min<std::size_t>(edit.end, 1)));
  // A barrier belongs between the lines that race.
  const int reach = edit.aspect == Aspect::barrier || edit.aspect == Aspect::syntax ? 1 : 0;
  double level = elsewhere_;
  for (auto at = lines_.lower_bound(first); at != lines_.end() && at->first <= last + reach; ++at)
    level = std::max(level, at->first > last ? at->second * 0.8 : at->second);
  const bool is_dead = edit.statement != nullptr && uncalled_.contains(outermost(*edit.statement).function);
  return is_dead ? level * 0.05 : level;
}

double Clues::by_words(const Edit& edit, const Change& change) const {
  const Outline& code = draft_.code;
  const std::size_t token = code.token_at(edit.begin);
  double favour = 1;
  for (const std::string_view word : change.added) {
    if (!is_name(word)) continue;
    const Variable* variable = code.find(word, token);
    const bool is_idle = variable != nullptr && variable->reads == 0 && variable->type_token != 0;
    if (is_idle || uncalled_.contains(word)) favour *= 8;
    const std::string_view stem = stem_of(word);
    if (!stem.empty() && !draft_.own.stems.contains(stem))
      favour *= draft_.wanted.stems.contains(stem) ? 12 : 0.1;
  }
  for (const std::string_view word : change.removed) {
    const Variable* variable = is_name(word) ? code.find(word, token) : nullptr;
    if (variable != nullptr && variable->reads == 1) favour *= 0.3;
  }
  return favour;
}

/// Code repeats itself, so a fix tends to turn phrases that stand alone into ones that the file has
/// elsewhere.
double Clues::by_habit(const Change& change) const {
  const auto share_known = [&](const std::vector<std::size_t>& phrases, int own) {
    const auto known = std::ranges::count_if(phrases, [&](std::size_t phrase) {
      const auto found = phrases_.find(phrase);
      return found != phrases_.end() && found->second > own;
    });
    return static_cast<double>(known) / static_cast<double>(std::max<std::size_t>(phrases.size(), 1));
  };
  return std::exp(2.5 * (share_known(change.gained, 0) - share_known(change.lost, 1)));
}

double Clues::favour(const Edit& edit, const Change& change) const {
  const double habit = edit.aspect == Aspect::barrier || edit.aspect == Aspect::guard ? 1 : by_habit(change);
  return aspects_.at(static_cast<std::size_t>(edit.aspect)) * by_place(edit) * by_words(edit, change) * habit;
}

}  // namespace grite::harness::editing
