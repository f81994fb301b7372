#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/format/tokens.h"

// This folder takes the device code that a launch reaches out of a file that also has host code: it
// preprocesses the file (unit.h), splits it (syntax.h) and selects from it (selection.h).

namespace grite::kernels::extract {

/// Of a token in a file, or of the outermost macro use that gave it.
struct Place {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// A token, or a whole `#pragma` or `#error` line. `>>` and `+=` are two, with no space between.
struct Piece {
  std::string text;
  Place place;
  bool is_spaced = false;
  bool starts_line = false;
  /// A macro's name that was met inside its own expansion, and so stays.
  bool is_final = false;

  bool operator==(std::string_view other) const { return text == other; }
  bool is_directive() const { return text.size() > 2 && text[0] == '#'; }
};

using Pieces = std::vector<Piece>;

/// Leaves out comments. Any text will do: a literal that is not closed ends with its line.
Pieces lex(std::string_view text, std::uint32_t file = 0);
std::string joined(std::span<const Piece> pieces);

}  // namespace grite::kernels::extract
