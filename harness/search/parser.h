#pragma once

#include <exception>
#include <map>
#include <optional>

#include "harness/search/outline.h"

namespace grite::harness::editing {

/// Fills an Outline from its tokens. It takes any text.
class Parser {
 public:
  Parser(Outline& code, const std::vector<std::string_view>& dims) : code_(code), dims_(dims) {}

  void file();

 private:
  /// Thrown at what is not understood, and caught at the statement.
  struct Puzzle : std::exception {};

  /// Keeps deep nesting from overflowing the stack.
  class Nesting {
   public:
    explicit Nesting(int& depth) : depth_(depth) {
      if (depth_ > kDeepest) throw Puzzle();
      ++depth_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    static constexpr int kDeepest = 100;
    int& depth_;
  };

  std::string_view peek(std::size_t ahead = 0) const { return code_.word(at_ + ahead); }
  bool take(std::string_view word);
  void expect(std::string_view word);
  /// The token that closes the bracket at `open`, or the last one.
  std::size_t closer(std::size_t open) const;
  /// The token after the template arguments that start at `open`, if they are such.
  std::optional<std::size_t> after_angles(std::size_t open) const;

  // parse_terms.cpp
  ValueType type_named(std::string_view name) const;
  /// Takes a type, if one starts here, and notes it with its qualifiers in a variable without a name.
  std::optional<Variable> type();
  Term* make(Form form, std::size_t first, std::size_t pivot, const std::vector<Term*>& parts,
             ValueType type);
  Term* term(int least_binding = kAssigning);
  Term* fixed_term(int least_binding);
  Term* prefixed();
  Term* suffixed(Term* base);
  Term* primary();
  Term* named();
  Term* call(std::size_t first, std::size_t callee);
  std::vector<Term*> list(std::string_view close);

  // parse_statements.cpp
  Statement& open(Role role);
  void close(Statement& statement);
  /// Parses with `body`; if that fails, passes over the statement.
  template <class Body>
  void attempt(Role role, const Body& body);
  void statement();
  void block(std::string_view function = {}, bool returns_void = false);
  void control(Statement& statement);
  bool declaration();
  void parameters(std::size_t last, std::size_t scope_end, bool are_fixed);
  bool function();
  void launch();
  void macro();
  void end_scope(std::size_t first_variable);

  Outline& code_;
  const std::vector<std::string_view>& dims_;
  std::map<std::string_view, ValueType> aliases_;
  std::vector<Statement*> open_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool in_fixed_ = false;
};

}  // namespace grite::harness::editing
