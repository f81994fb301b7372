#include "grite/commands/display.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cwchar>

#include "grite/base/text.h"

namespace grite {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

/// `text` is valid UTF-8, and not empty.
Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  char32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1))
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  return {code, bytes};
}

bool is_break(char32_t code) {
  return (code >= '\t' && code <= '\r') || code == 0x85 || code == 0x2028 || code == 0x2029;
}

bool is_control(char32_t code) {
  const bool is_bidi = code == 0x61C || code == 0x200E || code == 0x200F ||
                       (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || is_bidi;
}

/// How much of `text`, which follows an ESC, belongs to its sequence (ECMA-48). One that never ends hides
/// nothing.
std::size_t escape_length(std::string_view text) {
  if (text.empty()) return 0;
  if (std::string_view("]PX^_").find(text.front()) != std::string_view::npos) {
    const std::size_t end = text.find_first_of("\a\x1b");
    return end == std::string_view::npos ? 1 : end;
  }
  const bool is_csi = text.front() == '[';
  const char first_final = is_csi ? '@' : '0';
  std::size_t end = is_csi ? 1 : 0;
  while (end < text.size() && text[end] >= ' ' && text[end] < first_final) ++end;
  return end < text.size() && text[end] >= first_final && text[end] <= '~' ? end + 1 : end;
}

/// Asks the C library in a locale of its own, because the process's may be any, and is shared.
std::size_t columns_of(char32_t code) {
  if (code < 0x300) return 1;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  const int columns = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return columns < 0 ? 1 : static_cast<std::size_t>(columns);
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  const std::string valid = to_utf8(text);
  std::string result;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, bytes] = first_character(rest);
    if (is_break(code)) {
      result += ' ';
    } else if (!is_control(code)) {
      result += rest.substr(0, bytes);
    }
    rest.remove_prefix(bytes);
    if (code == 0x1B) rest.remove_prefix(escape_length(rest));
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    columns += columns_of(code);
    text.remove_prefix(bytes);
  }
  return columns;
}

std::string_view fit(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  while (end < text.size()) {
    const auto [code, bytes] = first_character(text.substr(end));
    const std::size_t needed = columns_of(code);
    if (needed > columns) break;
    columns -= needed;
    end += bytes;
  }
  return text.substr(0, end);
}

}  // namespace grite
