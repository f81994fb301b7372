#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/search/outline.h"

namespace grite::harness::editing {

/// What an edit is about. A failure says much about which of these is wrong.
enum class Aspect : std::uint8_t { value, index, guard, barrier, order, precision, syntax };

/// One stretch of the source, replaced.
struct Edit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
  Aspect aspect = Aspect::value;
  /// How likely it is to be the fix, where an ordinary slip of one token has about 1.
  double weight = 0;
  /// Into the outline that it was made from. May be null.
  const Statement* statement = nullptr;

  std::string apply(std::string_view source) const;
};

/// The real constants and the kinds of function, such as `sqrt`, that a text uses.
struct Vocabulary {
  explicit Vocabulary(std::string_view text);

  std::set<double> reals;
  std::set<std::string_view> stems;

  bool has(double real) const;
};

/// `sqrt` for `rsqrtf` and its like. Empty for what is no mathematical function.
std::string_view stem_of(std::string_view function);

/// What the makers of edits know, and what they have made.
struct Draft {
  const Outline& code;
  /// Of the file, and of the op's definition.
  const Vocabulary& own;
  const Vocabulary& wanted;
  /// What the output would have to be multiplied by, or 0.
  double ratio = 0;
  std::vector<Edit> edits;

  /// `term` as an operand that must bind so tightly.
  std::string operand(const Term& term, int binding) const;
  /// Puts `text`, which binds so tightly, in the place of `term`, in brackets if it needs them.
  void replace(const Term& term, const std::string& text, int binding, double weight);
  /// Puts `text` in the place of one of the term's tokens.
  void respell(const Term& term, std::size_t token, std::string_view text, double weight);
  void rewrite(const Statement& statement, std::string text, Aspect aspect, double weight);
  /// A line feed and the statement's indentation; or a space, if it does not start its line.
  std::string separator(const Statement& statement) const;
  /// The variables of this sort that could stand in the term's place.
  std::vector<const Variable*> names(const Term& term, Sort sort) const;
};

/// As a float literal, or `INFINITY`.
std::string real_literal(double value);

void edit_constants(Draft& draft);
void edit_names(Draft& draft);
void edit_operators(Draft& draft);
void edit_calls(Draft& draft);
void add_operands(Draft& draft);
void add_guards(Draft& draft);
void edit_statements(Draft& draft);
void edit_types(Draft& draft);
/// For a file that does not compile at `line`.
void edit_punctuation(Draft& draft, int line);

}  // namespace grite::harness::editing
