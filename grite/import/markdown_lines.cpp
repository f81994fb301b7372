#include "grite/import/markdown_lines.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/import/decoding.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

using LineKind = MarkdownLine::Kind;

std::size_t leading(std::string_view text, std::string_view any_of) {
  return std::min(text.find_first_not_of(any_of), text.size());
}

/// Makes `line` an item if `text` is one.
bool read_item(std::string_view text, MarkdownLine& line) {
  const std::size_t digits = leading(text, "0123456789");
  if (leading(text.substr(digits), digits > 0 ? ".)" : "-*+") != 1) return false;
  text = trim(text.substr(digits + 1));
  const std::size_t close = text.substr(0, 6).find(']');
  if (!text.starts_with('[') || close == std::string_view::npos) return false;
  const std::string_view box = trim(text.substr(1, close - 1));
  const std::string_view rest = text.substr(close + 1);
  // A link, a footnote or a tag has brackets too.
  const bool sign = box.size() == 1 && keyword_of(box).empty();
  if (!(box.empty() || sign || is_listed(box, "x X ✓ ✔")) || leading(rest, "([") > 0) return false;
  line.kind = LineKind::item;
  line.box = box;
  line.content = rest;
  return true;
}

void read_heading(MarkdownLine& line) {
  const std::size_t level = leading(line.text, "#");
  std::string_view rest = std::string_view(line.text).substr(level);
  if (level == 0 || level > 6 || (!rest.empty() && leading(rest, " \t") == 0)) return;
  if (const auto open = rest.substr(0, rest.find_last_not_of('#') + 1); open.ends_with(' ')) rest = open;
  if (rest.ends_with(':')) rest.remove_suffix(1);
  line.kind = LineKind::heading;
  line.level = static_cast<int>(level);
  line.content = rest;
}

std::size_t front_matter_size(std::string_view text) {
  if (!text.starts_with("---\n")) return 0;
  const std::size_t end = text.find("\n---", 3);
  return end == std::string_view::npos || has_checklist_item(text.substr(0, end)) ? 0 : end + 4;
}

class MarkdownScanner {
 public:
  explicit MarkdownScanner(const Remarks& remarks) : remarks_(remarks) {}

  void read(std::int64_t number, std::string_view raw) {
    MarkdownLine line{.number = number};
    for (const char space : raw.substr(0, leading(raw, " \t")))
      line.indent += space == '\t' ? 4 - line.indent % 4 : 1;
    const std::string_view text = trim(raw);
    if (MarkdownLine hidden; (in_comment_ || !fence_.empty()) && read_item(text, hidden)) hides_item_ = true;
    if (fence_.empty()) {
      refuse_conflict_marker({number, text}, remarks_);
      line.text = trim(without_comments(text, number));
      if (line.text.empty() && !text.empty()) return;
      classify(line);
    } else {
      line.kind = LineKind::code;
      line.text = text;
      if (text.starts_with(fence_) && leading(text, fence_.substr(0, 1)) == text.size()) fence_.clear();
    }
    lines_.push_back(std::move(line));
  }

  std::vector<MarkdownLine> lines() && {
    if (hides_item_ && (in_comment_ || !fence_.empty())) {
      remarks_.refuse(opened_,
                      fmt::format("this {} is never closed, and hides the items below it",
                                  in_comment_ ? "comment" : "code fence"),
                      fmt::format("close it with {}", in_comment_ ? "-->" : fence_));
    }
    return std::move(lines_);
  }

 private:
  void start_hiding(std::int64_t number) {
    opened_ = number;
    hides_item_ = false;
  }

  std::string without_comments(std::string_view text, std::int64_t number) {
    std::string kept;
    bool in_code = false;
    while (!text.empty()) {
      if (const std::string_view mark = in_comment_ ? "-->" : "<!--"; !in_code && text.starts_with(mark)) {
        in_comment_ = !in_comment_;
        start_hiding(number);
        text.remove_prefix(mark.size());
        continue;
      }
      if (!in_comment_) kept += text.front();
      if (!in_comment_ && text.front() == '`') in_code = !in_code;
      text.remove_prefix(1);
    }
    return kept;
  }

  void classify(MarkdownLine& line) {
    const std::string& text = line.text;
    const std::size_t run = leading(text, text.substr(0, 1));
    if (text.empty()) {
      line.kind = LineKind::blank;
    } else if (run >= 3 && (text[0] == '~' || (text[0] == '`' && text.find('`', run) == std::string::npos))) {
      fence_ = text.substr(0, run);
      start_hiding(line.number);
    } else if (run == text.size() && run >= 2 && (text[0] == '=' || text[0] == '-')) {
      underline(text[0] == '=' ? 1 : 2);
    } else if (!read_item(text, line)) {
      read_heading(line);
    }
  }

  /// Makes a heading of the line above, if that is a paragraph of one line.
  void underline(int level) {
    if (lines_.empty() || (lines_.size() > 1 && lines_[lines_.size() - 2].kind != LineKind::blank)) return;
    MarkdownLine& above = lines_.back();
    if (above.kind != LineKind::prose || leading(above.text, "-*+>=") > 0) return;
    above.kind = LineKind::heading;
    above.level = level;
    above.content = above.text;
  }

  const Remarks& remarks_;
  std::vector<MarkdownLine> lines_;
  std::string fence_;
  bool in_comment_ = false;
  std::int64_t opened_ = 0;
  bool hides_item_ = false;
};

}  // namespace

std::vector<MarkdownLine> markdown_lines(std::string_view text, const Remarks& remarks) {
  const std::size_t skipped = front_matter_size(text);
  std::int64_t number = 1 + std::ranges::count(text.substr(0, skipped), '\n');
  MarkdownScanner scanner(remarks);
  for (text.remove_prefix(skipped); !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    scanner.read(number, line);
  }
  return std::move(scanner).lines();
}

bool has_checklist_item(std::string_view text) {
  MarkdownLine item;
  return find_filled_line(text, [&](const Passage& line) { return read_item(line.text, item); }).has_value();
}

}  // namespace grite
