#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "harness/search/edits.h"

namespace grite::harness::editing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargestEdited = 1 << 24;

/// How much at home an integer is in a kernel. A fix more often leads to a usual one than away from it.
double usualness(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (value == 0 || std::has_single_bit(bits)) return 1;
  return std::has_single_bit(bits + 1) ? 0.5 : 0.15;
}

bool is_divisor(const Outline& code, const Term& term) {
  return term.parent != nullptr && among(code.op(*term.parent), "/ % /= %=") &&
         term.parent->parts[0] != &term;
}

void edit_integer(Draft& draft, const Term& term, const std::set<std::int64_t>& others) {
  const Outline& code = draft.code;
  const std::string_view text = code.text(term);
  const double read = number_value(text);
  if (text.starts_with("0x") && read != 0xffffffff) draft.respell(term, term.first, "0xffffffff", 4);
  if (read > kLargestEdited) return;
  const auto value = static_cast<std::int64_t>(read);
  const bool is_launched = term.statement->role == Role::launch;
  const bool is_size =
      term.parent == nullptr ? term.must_be_fixed || is_launched : code.op(*term.parent) == "dim3";
  // A block of one thread hides a race, and does not mend it.
  const std::int64_t least = is_size ? 2 : static_cast<int>(is_divisor(code, term) || term.must_be_fixed);
  const auto offer = [&](std::int64_t other, double weight) {
    if (other < least || other == value) return;
    draft.respell(term, term.first, std::to_string(other), weight * usualness(other) / usualness(value));
  };
  offer(value + 1, 0.7);
  offer(value - 1, 1);
  offer(value * 2, 0.4);
  if (value % 2 == 0) offer(value / 2, 0.4);
  offer(0, 0.08);
  offer(1, 0.08);
  for (const std::int64_t other : others) offer(other, 0.3 / static_cast<double>(others.size()));
  if (value > 2) {
    const auto bits = static_cast<std::uint64_t>(value);
    offer(static_cast<std::int64_t>(std::bit_ceil(bits)), 0.3);
    offer(static_cast<std::int64_t>(std::bit_floor(bits)), 0.2);
  }
  for (const Variable* name : draft.names(term, Sort::integer))
    draft.respell(term, term.first, name->name, value > 2 && !name->varies ? 0.12 : 0.03);
  if (!is_launched && !term.must_be_fixed)
    draft.respell(term, term.first, "blockDim.x", value > 2 ? 0.15 : 0.02);
}

/// With its sign, if it has one.
void edit_real(Draft& draft, const Term& literal) {
  const Outline& code = draft.code;
  const bool is_negated =
      literal.parent != nullptr && literal.parent->form == Form::prefix && code.op(*literal.parent) == "-";
  const Term& term = is_negated ? *literal.parent : literal;
  const auto offer = [&](double other, double weight) {
    if (other != 0 || !is_divisor(code, term)) draft.replace(term, real_literal(other), kPrefixing, weight);
  };
  // An extreme is the start of a maximum or a minimum, so it stands alone.
  const bool stands_alone = term.parent == nullptr || term.parent->form != Form::binary;
  if (stands_alone) {
    const double weight = is_number(code.text(literal)) ? 0.5 : 3;
    offer(-kInfinity, weight);
    draft.replace(term, "-FLT_MAX", kPrefixing, weight * 0.6);
    offer(kInfinity, 0.05);
  }
  if (!is_number(code.text(literal))) return offer(0, 0.2);

  const double size = number_value(code.text(literal));
  const double sign = is_negated ? -1 : 1;
  const double doubt = draft.wanted.has(size) ? 0.3 : size == 0 || size == 1 ? 1 : 3;
  const auto resize = [&](double other, double weight) {
    // A factor of 1 is plainer when it is dropped, which is another edit.
    if (other == 1 && !stands_alone && code.op(*term.parent) == "*") return;
    if (other >= 0 && other != size) offer(other == 0 ? 0 : sign * other, weight * doubt);
  };
  resize(0, stands_alone ? 1.5 : 0.2);
  resize(1, 0.8);
  resize(size - 1, size > 1 ? 0.5 : 0);
  resize(size + 1, size >= 1 ? 0.2 : 0.02);
  for (const double factor : {2.0, 0.5}) resize(size * factor, 0.4);
  for (const double factor : {10.0, 0.1}) resize(size * factor, 0.2);
  for (const double factor : {100.0, 0.01, 1000.0, 0.001}) resize(size * factor, 0.03);
  if (size != 0) offer(-sign * size, 0.3);
  for (const double other : draft.wanted.reals) resize(other, draft.own.has(other) ? 0.3 : 5);
  for (const double other : draft.own.reals) resize(other, 0.4 / static_cast<double>(draft.own.reals.size()));
  if (draft.ratio > 0) {
    resize(size * draft.ratio, 1);
    resize(size / draft.ratio, 0.5);
  }
  for (const Variable* name : draft.names(term, Sort::real))
    draft.replace(term, std::string(name->name), kWhole, 0.05);
}

}  // namespace

void edit_constants(Draft& draft) {
  constexpr std::size_t kMostBorrowed = 12;
  std::set<std::int64_t> integers;
  for (const Token& token : draft.code.tokens) {
    if (!is_number(token.text) || is_real_number(token.text) || integers.size() == kMostBorrowed) continue;
    const double value = number_value(token.text);
    if (value > 1 && value <= kLargestEdited) integers.insert(static_cast<std::int64_t>(value));
  }
  for (const Term& term : draft.code.terms) {
    if (term.form != Form::number) continue;
    const bool meets_real = term.parent != nullptr && term.parent->type.is(Sort::real) &&
                            term.parent->form != Form::call && term.parent->form != Form::subscript;
    const bool starts_real = term.parent == nullptr && term.statement->role == Role::declaration &&
                             !term.must_be_fixed && draft.code.word(term.statement->first) == "float";
    if (term.type.is(Sort::real) || meets_real || starts_real) {
      edit_real(draft, term);
    } else {
      edit_integer(draft, term, integers);
    }
  }
}

}  // namespace grite::harness::editing
