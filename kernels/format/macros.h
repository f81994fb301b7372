#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "kernels/format/tokens.h"

namespace grite::kernels {

/// Enough of the preprocessor's macros for integer arithmetic: no `#`, `##` or `...`.
class Macros {
 public:
  struct Macro {
    /// Absent for one that takes no arguments.
    std::optional<Tokens> parameters;
    Tokens body;
  };

  /// `text` is what follows `#define`.
  void define(std::string_view text);

  /// Throws Error (bad input) if the expansion does not end soon.
  Tokens expand(const Tokens& tokens) const;

  /// The condition of an `#if`. One that cannot be evaluated is false.
  bool holds(const Tokens& condition) const;

  std::map<std::string, Macro> by_name;

 private:
  struct Expansion {
    std::set<std::string> open;
    std::size_t steps = 0;
  };
  Tokens expand(const Tokens& tokens, Expansion& expansion) const;
};

// These take defines as -D has them: `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.

std::string_view macro_name(std::string_view define);
/// What follows `#define`. With no value, that is 1.
std::string macro_definition(std::string define);
/// A `#define` line for each.
std::string define_directives(std::span<const std::string> defines);

}  // namespace grite::kernels
