#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// What must be known of a kernel's text in order to compile it beside others.

namespace grite::kernels::cpu {

/// A file before it is preprocessed, without its comments.
struct Layout {
  /// Up to its last `#include`, which cannot stand in a namespace, and the rest.
  std::string head;
  std::string body;
  /// What the body defines or undefines.
  std::set<std::string> macros;
  /// Whether Recipe::scalar_batch sees all that it does.
  bool is_scalar = true;
};

/// Nothing if its directives could reach the text that follows it.
std::optional<Layout> layout_of(std::string_view source);

/// One that is outside any other.
struct Declaration {
  /// From the end of the one before.
  std::string_view text;
  /// The function that it declares, if any.
  std::string_view function;
  /// It means the same in an enclosing namespace: it declares no class or operator, which are found through
  /// the types of arguments.
  bool is_movable = true;
};

/// Of preprocessed code, in order and covering it all. Nothing if its brackets do not match.
std::optional<std::vector<Declaration>> declarations_of(std::string_view code);

}  // namespace grite::kernels::cpu
