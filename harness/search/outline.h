#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "harness/search/lexer.h"

// As much of a kernel's syntax as edits need. What cannot be parsed is passed over, and is not edited.

namespace grite::harness::editing {

/// `narrow` is a real type that may have 16 bits. `record` is a struct or a vector type.
enum class Sort : std::uint8_t { unknown, integer, real, narrow, truth, record };

struct ValueType {
  Sort sort = Sort::unknown;
  /// How many subscripts lead to a value.
  int rank = 0;
  std::string_view name;

  bool is(Sort wanted) const { return rank == 0 && sort == wanted; }
  bool is_like(const ValueType& other) const {
    return sort == other.sort && rank == other.rank && (sort != Sort::record || name == other.name);
  }
};

struct Term;
struct Statement;

struct Variable {
  std::string_view name;
  ValueType type;
  /// The tokens that see it.
  std::size_t from = 0;
  std::size_t to = 0;
  /// The last word of its type.
  std::size_t type_token = 0;
  const Statement* declaration = nullptr;
  const Term* value = nullptr;
  bool is_const = false;
  /// Known to the compiler.
  bool is_fixed = false;
  bool is_parameter = false;
  bool is_shared = false;
  /// It may differ between threads, blocks or the turns of a loop.
  bool varies = false;
  int reads = 0;
};

enum class Form : std::uint8_t {
  number,
  name,
  /// Such as `threadIdx.x`.
  coordinate,
  group,
  call,
  cast,
  subscript,
  member,
  prefix,
  postfix,
  binary,
  assignment,
  choice,
  other,
};

/// How tightly operators bind.
enum Binding : std::uint8_t {
  kAssigning = 1,
  kChoosing = 2,
  kConjoining = 4,
  kComparing = 9,
  kAdding = 11,
  kMultiplying = 12,
  kPrefixing = 13,
  kWhole = 14,
};

/// 0 for what is no binary operator.
int binding_of(std::string_view op);

/// An expression.
struct Term {
  Form form = Form::other;
  /// Its tokens, both included; and that of its operator, callee or member.
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t pivot = 0;
  ValueType type;
  /// Operands or arguments.
  std::vector<const Term*> parts;
  const Term* parent = nullptr;
  const Variable* variable = nullptr;
  const Statement* statement = nullptr;
  /// The compiler must know its value.
  bool must_be_fixed = false;
};

enum class Role : std::uint8_t { declaration, action, exit, branch, loop, block, launch, macro, other };

struct Statement {
  Role role = Role::other;
  std::size_t first = 0;
  std::size_t last = 0;
  const Statement* parent = nullptr;
  std::vector<const Statement*> children;
  /// An action's or a macro's expression, what is returned, or a condition.
  const Term* term = nullptr;
  /// Of a function's body.
  std::string_view function;
  bool returns_void = false;
};

struct Outline {
  /// `text` and `dims`, the names that a launch may use, must outlive it.
  Outline(std::string_view text, const std::vector<std::string_view>& dims);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  std::string_view source;
  std::vector<Token> tokens;
  std::deque<Term> terms;
  std::deque<Statement> statements;
  std::deque<Variable> variables;
  /// Members of structs, and functions with the type of their result.
  std::vector<Variable> fields;
  std::vector<Variable> functions;

  /// Empty past the end.
  std::string_view word(std::size_t token) const { return token < tokens.size() ? tokens[token].text : ""; }
  std::string_view text(std::size_t first, std::size_t last) const {
    return source.substr(tokens[first].begin, tokens[last].end - tokens[first].begin);
  }
  std::string_view text(const Term& term) const { return text(term.first, term.last); }
  std::string_view text(const Statement& statement) const { return text(statement.first, statement.last); }
  std::string_view op(const Term& term) const { return word(term.pivot); }
  int binding(const Term& term) const;
  /// The first token that begins at or after `offset`, or the number of tokens.
  std::size_t token_at(std::size_t offset) const;

  const Variable* find(std::string_view name, std::size_t token) const;
  /// The variables that the token sees, the latest first, and no more than 24 of them.
  std::vector<const Variable*> visible(std::size_t token) const;
  bool mentions(std::size_t first, std::size_t last, std::string_view name) const;
  /// Whether the term, or the array that it names, is assigned to.
  bool is_target(const Term& term) const;
};

/// The body of the function that holds the statement; outside any, the outermost statement.
const Statement& outermost(const Statement& statement);

}  // namespace grite::harness::editing
