#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/format/declarations.h"
#include "kernels/format/extract/pieces.h"

namespace grite::kernels::extract {

/// A declaration, as indices of pieces.
struct Node {
  using Kind = SourceDeclaration::Kind;

  Kind kind = Kind::other;
  std::size_t begin = 0;
  /// Where a function's initializers and body, or a class's bases and members, start. Else `end`.
  std::size_t body = 0;
  std::size_t end = 0;
  /// Unqualified. An operator has the name `operator`.
  std::vector<std::string> names;
  /// The `A` of `A::name`.
  std::string qualifier;
  /// For a variable: device code may use it.
  bool is_visible = false;
  /// For a member: it takes room in each object.
  bool is_field = false;
  std::vector<Node> members;
  /// The innermost, as an index of Syntax::scopes.
  std::size_t scope = 0;

  bool is_function() const { return kind <= Kind::host_function; }
};

/// A namespace or an `extern "C"` block. The first is the whole unit.
struct Scope {
  std::size_t parent = 0;
  std::size_t begin = 0;
  /// Of its braces.
  std::size_t open = 0;
  std::size_t close = 0;
  std::vector<std::string> names;
};

struct Syntax {
  std::vector<Node> nodes;
  std::vector<Scope> scopes;
  /// Every `#error`, and one for the first bracket without a partner.
  Pieces errors;
};

/// Knows no types, so it goes by the form of each declaration.
Syntax parse(std::span<const Piece> pieces);

/// An identifier that is no keyword of C++ or CUDA.
bool is_name(const Piece& piece);

}  // namespace grite::kernels::extract
