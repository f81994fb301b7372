#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kernels/draft/program.h"

// Host code's values, in terms of what it takes from outside. Each such thing is one token, a symbol: a
// parameter such as `rows`, or a reading such as `x.size(0)`. A variable that is set to a constant is the
// symbol `rows=1024`, since the constant may be just one sample of a size.

namespace grite::kernels::drafting {

/// Whether a token of a resolved phrase is a symbol, or a constant of the program.
bool is_symbol(std::string_view token);
std::string symbol_name(std::string_view symbol);
/// Empty if it has none.
std::string symbol_constant(std::string_view symbol);

/// The sizes of `dim3(...)`, or else the phrase itself.
std::vector<Tokens> axes_of(Phrase extent);

/// Without `const`, `*` and the like.
Tokens plain_type(Phrase type);

/// The variables at one point of a function.
class Variables {
 public:
  explicit Variables(const Program& program) : program_(&program) {}

  /// With variables, aliases, class constants and calls of plain helper functions replaced by their values.
  Tokens resolve(Phrase phrase) const;
  void bind(const std::string& name, Tokens value) { values_[name] = std::move(value); }

  /// Follows a declaration or an assignment. Returns false, and does nothing, for any other statement.
  bool follow(Phrase statement);
  /// After a block: forgets what it declared, and keeps what it assigned.
  void leave(const Variables& block);
  Variables enter() const;

 private:
  /// Each reads one operand at `at`, and leaves `at` on its last token.
  Tokens operand(Phrase phrase, std::size_t& at) const;
  Tokens member(Phrase phrase, std::size_t& at) const;
  Tokens call(const std::string& name, Phrase generics, Phrase arguments) const;
  std::optional<Tokens> result_of(const Routine& helper, Phrase generics,
                                  const std::vector<Tokens>& arguments) const;
  std::optional<Tokens> class_constant(Phrase type, const std::string& name) const;
  void assign(const std::string& name, Phrase value);
  bool declare(Phrase statement);
  Variables nested() const;

  const Program* program_;
  std::map<std::string, Tokens> values_;
  Tokens declared_;
  int depth_ = 0;
};

}  // namespace grite::kernels::drafting
