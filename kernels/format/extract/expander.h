#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/format/extract/pieces.h"

namespace grite::kernels::extract {

/// The preprocessor's macros in full. A name that is none is left for the compiler, whose headers may define
/// it.
class Expander {
 public:
  struct Macro {
    /// Absent for one that takes no arguments.
    std::optional<std::vector<std::string>> parameters;
    bool is_variadic = false;
    Pieces body;
    /// What follows `#define`.
    std::string text;
    /// While its expansion is read.
    bool is_open = false;
  };

  /// `line` is what follows `#define`.
  void define(std::span<const Piece> line);
  /// Throws Error (bad input), with no place, once all calls together have given too much.
  Pieces expand(Pieces input) { return expand(std::move(input), 0); }

  std::map<std::string, Macro, std::less<>> macros;

 private:
  class Input;
  Pieces expand(Pieces pieces, int depth);
  Pieces substitute(const Macro& macro, std::span<const Piece> body, std::span<const Pieces> arguments,
                    int depth);
  void spend(std::size_t count, int depth);

  std::size_t spent_ = 0;
};

}  // namespace grite::kernels::extract
