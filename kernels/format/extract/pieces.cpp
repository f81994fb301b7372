#include "kernels/format/extract/pieces.h"

#include <algorithm>
#include <cctype>

namespace grite::kernels::extract {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter_or_digit(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

std::size_t length_through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

/// Of the comment, white space or line continuation that `text` starts with, or 0.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) {
    std::size_t end = text.find('\n');
    while (end != std::string_view::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
    return std::min(end, text.size());
  }
  if (text[0] == '\\') {
    const std::size_t end = text.find_first_not_of(" \t", 1);
    return end != std::string_view::npos && text[end] == '\n' ? end + 1 : 0;
  }
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

std::size_t number_length(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool is_sign = (c == '+' || c == '-') && std::string_view("eEpP").find(text[end - 1]) != text.npos;
    const bool is_separator = c == '\'' && end + 1 < text.size() && is_letter_or_digit(text[end + 1]);
    if (!is_letter_or_digit(c) && c != '.' && !is_sign && !is_separator) break;
  }
  return end;
}

std::size_t piece_size(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])))
    return number_length(text);
  std::size_t end = 1;
  if (is_letter_or_digit(text[0])) {
    while (end < text.size() && is_letter_or_digit(text[end])) ++end;
    if (!text.substr(end).starts_with('"') || !matches(text.substr(0, end), "R LR uR UR u8R")) return end;
    constexpr std::size_t kLongestDelimiter = 16;
    const std::size_t size = text.substr(end + 1, kLongestDelimiter + 1).find('(');
    if (size == std::string_view::npos) return end;
    return length_through(text, ")" + std::string(text.substr(end + 1, size)) + '"', end + size + 2);
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return end < text.size() && text[end] == text[0] ? end + 1 : std::min(end, text.size());
  }
  if (text.starts_with("...")) return 3;
  return text.size() > 1 && matches(text.substr(0, 2), ":: ## -> << <= >= == != && ||") ? 2 : 1;
}

}  // namespace

Pieces lex(std::string_view text, std::uint32_t file) {
  Pieces pieces;
  Piece next{.place = {.file = file, .line = 1}, .is_spaced = true, .starts_line = true};
  std::uint32_t line_begin = 0;
  for (std::uint32_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::size_t blank = blank_length(rest);
    const auto end = static_cast<std::uint32_t>(at + (blank > 0 ? blank : piece_size(rest)));
    if (blank == 0) {
      next.place = {file, next.place.line, at - line_begin, at, end};
      pieces.push_back(next);
      pieces.back().text = rest.substr(0, end - at);
    }
    next.is_spaced = blank > 0;
    next.starts_line = blank > 0 && (next.starts_line || rest[0] == '\n');
    for (; at < end; ++at) {
      if (text[at] != '\n') continue;
      ++next.place.line;
      line_begin = at + 1;
    }
  }
  return pieces;
}

std::string joined(std::span<const Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces)
    text.append(piece.is_spaced && !text.empty() ? " " : "").append(piece.text);
  return text;
}

}  // namespace grite::kernels::extract
