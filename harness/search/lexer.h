#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace grite::harness::editing {

struct Token {
  /// Points into the text that was read, unless it is a marker.
  std::string_view text;
  std::size_t begin = 0;
  std::size_t end = 0;
  int line = 0;
};

/// Markers, which take up no text. They enclose the value of a `launch:` line and the rest of a `#define`.
constexpr std::string_view kLaunchMarker = "@launch";
constexpr std::string_view kDefineMarker = "@define";
constexpr std::string_view kEndMarker = "@end";

/// The tokens that a search may edit. Other comments and directives yield none, so neither do the header
/// lines that state what the kernel must do.
std::vector<Token> lex(std::string_view source);

bool is_name(std::string_view token);
bool is_number(std::string_view token);
bool is_real_number(std::string_view token);
double number_value(std::string_view token);

/// Whether `word` is one of the space-separated `words`.
bool among(std::string_view word, std::string_view words);

}  // namespace grite::harness::editing
