#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grite {

struct Recoded {
  /// As far as the input was valid, and could be written.
  std::string text;
  bool complete = false;
};

/// Converts between UTF-8 and UTF-16, Windows-1252 and the like, or from UTF-32, by iconv's names for them.
/// Nothing if this system lacks the conversion.
std::optional<Recoded> recode(std::string_view bytes, const char* from, const char* to);

}  // namespace grite
