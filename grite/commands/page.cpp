#include "grite/commands/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/display.h"

namespace grite {
namespace {

constexpr std::size_t kRowsAtOnce = 2000;
/// A wider cell pushes its own row out of line, not all the others.
constexpr std::size_t kWidestColumn = 40;
constexpr std::size_t kNarrowestCut = 24;
constexpr std::size_t kColumnGap = 2;

std::string_view sgr_of(Style style) {
  switch (style) {
    case Style::plain:
      return "";
    case Style::bold:
      return "1";
    case Style::dim:
      return "2";
    case Style::id:
      return "33";
    case Style::actor:
      return "36";
    case Style::good:
      return "32";
    case Style::warning:
      return "35";
    case Style::bad:
      return "1;31";
  }
  return "";
}

Text cleaned(Text text) {
  for (Span& span : text) span.text = printable(span.text);
  return text;
}

std::size_t width_of(const Text& text) {
  std::size_t width = 0;
  for (const Span& span : text) width += display_width(span.text);
  return width;
}

Text cut_to(const Text& text, std::size_t columns) {
  if (width_of(text) <= columns) return text;
  Text start;
  std::size_t room = columns - 1;
  for (const Span& span : text) {
    start.push_back({std::string(fit(span.text, room)), span.style});
    if (start.back().text.size() < span.text.size()) break;
    room -= display_width(span.text);
  }
  start.push_back({"…", Style::dim});
  return start;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines(text.empty() ? 0 : 1);
  for (const char c : text.substr(0, text.find_last_not_of("\r\n") + 1)) {
    if (c == '\n') {
      lines.emplace_back();
    } else if (c == '\t') {
      lines.back() += "    ";
    } else if (c != '\r') {
      lines.back() += c;
    }
  }
  return lines;
}

}  // namespace

void Page::line(const Text& text) {
  end_table();
  put(cleaned(text));
  output_.write("\n");
}

void Page::paragraph(std::string_view text, std::size_t indent) {
  for (const std::string& each : lines_of(text))
    line({{std::string(each.empty() ? 0 : indent, ' ')}, {each}});
}

void Page::note(const Span& label, std::string_view text) {
  Span lead{label.text + ":", label.style};
  for (const std::string& each : lines_of(text)) {
    line({lead, {" " + each}});
    lead = {std::string(lead.text.size(), ' ')};
  }
}

void Page::row(std::vector<Text> cells, std::size_t indent) {
  if (waiting_.size() == kRowsAtOnce) put_rows();
  columns_.resize(std::max(columns_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = cleaned(std::move(cells[i]));
    columns_[i] = std::max(columns_[i], std::min(width_of(cells[i]), kWidestColumn));
  }
  waiting_.push_back(std::move(cells));
  indent_ = indent;
  ++row_count_;
}

void Page::end_table() {
  put_rows();
  columns_.clear();
}

std::string Page::relative(std::int64_t unix_time_ms) const {
  using namespace std::chrono_literals;
  const Timestamp time = from_unix_ms(unix_time_ms);
  const Duration ago = std::chrono::round<std::chrono::seconds>(options_.now - time);
  if (ago > 30 * 24h) return format_rfc3339(time).substr(0, std::size("2025-01-31") - 1);
  if (ago == 0s) return "just now";
  return ago > 0s ? format_duration(ago) + " ago" : "in " + format_duration(-ago);
}

void Page::put(const Text& text) {
  for (const Span& span : text) {
    const bool coloured = options_.colour && span.style != Style::plain && !span.text.empty();
    output_.write(coloured ? fmt::format("\x1b[{}m{}\x1b[0m", sgr_of(span.style), span.text) : span.text);
  }
}

void Page::put_rows() {
  for (const std::vector<Text>& cells : waiting_) put_row(cells);
  waiting_.clear();
}

void Page::put_row(const std::vector<Text>& cells) {
  std::size_t written = 0;
  std::size_t start = indent_;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t width = width_of(cells[i]);
    if (width > 0) {
      output_.write(std::string(start - written, ' '));
      const bool may_cut = options_.width > 0 && i + 1 == cells.size();
      put(may_cut ? cut_to(cells[i], std::max(options_.width, start + kNarrowestCut) - start) : cells[i]);
      written = start + width;
    }
    if (columns_[i] > 0) start += std::max(columns_[i], width) + kColumnGap;
  }
  output_.write("\n");
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace grite
