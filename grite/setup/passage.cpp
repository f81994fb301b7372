#include "grite/setup/passage.h"

#include <fmt/format.h>

#include <algorithm>

namespace grite {
namespace {

std::size_t find_line(std::string_view text, std::string_view start, std::size_t from = 0) {
  for (std::size_t at = text.find(start, from); at != std::string_view::npos; at = text.find(start, at + 1)) {
    if (at == 0 || text[at - 1] == '\n' || text.substr(0, at) == kByteOrderMark) return at;
  }
  return std::string_view::npos;
}

}  // namespace

Error fault_in(const std::filesystem::path& file, std::string_view text, std::size_t at,
               std::string_view problem) {
  const auto line = std::ranges::count(text.substr(0, at), '\n') + 1;
  return {Exit::bad_input, fmt::format("{}:{}: {}", file.string(), line, problem),
          "correct it, and run the command again; no file was changed"};
}

void require_plain_text(const std::filesystem::path& file, std::string_view text) {
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos)
    throw fault_in(file, text, at, "this is UTF-16, or not text, and must be saved as UTF-8");
}

std::string with_line_ends_of(std::string_view text, std::string_view lines) {
  const bool crlf = text.substr(0, text.find('\n')).ends_with('\r');
  std::string result;
  for (const char c : lines) {
    if (c == '\n' && crlf) result += '\r';
    result += c;
  }
  return result;
}

std::string with_paragraph(std::string text, std::string_view lines) {
  const std::string gap = text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n";
  text += with_line_ends_of(text, gap + std::string(lines));
  return text;
}

std::string without_paragraph(std::string text, Extent extent) {
  const std::string_view before = std::string_view(text).substr(0, extent.at);
  const std::size_t gap = before.ends_with("\n\r\n") ? 2 : before.ends_with("\n\n") ? 1 : 0;
  text.erase(extent.at - gap, extent.size + gap);
  return text;
}

std::optional<Extent> find_passage(const std::filesystem::path& file, std::string_view text,
                                   std::string_view begin, std::string_view end) {
  constexpr std::size_t kNowhere = std::string_view::npos;
  const std::size_t first = find_line(text, begin);
  const std::size_t last = find_line(text, end);
  if (first == kNowhere && last == kNowhere) return std::nullopt;
  if (last < first) throw fault_in(file, text, last, fmt::format("no `{}` comes before this line", begin));
  if (last == kNowhere) throw fault_in(file, text, first, fmt::format("no `{}` follows this line", end));
  if (const std::size_t again = std::min(find_line(text, begin, first + 1), find_line(text, end, last + 1));
      again != kNowhere) {
    throw fault_in(file, text, again, "grite's marker is here a second time");
  }
  return Extent{first, std::min(text.find('\n', last), text.size() - 1) + 1 - first};
}

}  // namespace grite
