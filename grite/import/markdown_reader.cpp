#include "grite/import/markdown_reader.h"
#include "grite/import/decoding.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/markdown_lines.h"
#include "grite/import/plain_record.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

constexpr std::string_view kMarkdown = "markdown";

bool is_priority_code(std::string_view word) {
  return word.size() == 2 && word[0] == 'P' && is_digits(word.substr(1));
}

/// The priority in `[P1]`, `(High)`, `**P1**` or `(priority: low)`. A number alone is more likely a count.
std::optional<int> priority_marked(std::string_view marker) {
  std::string word = keyword_of(marker);
  if (word.starts_with("priority")) return word == "priority" ? std::nullopt : priority_named(word.substr(8));
  if (word.empty() || is_digits(word) || is_listed(word, "none na undefined unset")) return std::nullopt;
  return priority_named(word);
}

/// Takes the markers of a priority off both ends of a title.
std::vector<int> take_priorities(std::string_view& title) {
  std::vector<int> found;
  const auto take = [&](std::string_view marker, std::string_view rest) {
    const std::optional<int> priority = priority_marked(marker);
    if (!priority || trim(rest).empty()) return;
    found.push_back(*priority);
    title = trim(rest);
  };
  for (const auto& [open, close] :
       {std::pair<std::string_view, std::string_view>{"**", "**"}, {"[", "]"}, {"(", ")"}}) {
    if (const std::size_t end = title.find(close, open.size());
        title.starts_with(open) && end != std::string_view::npos) {
      std::string_view rest = title.substr(end + close.size());
      if (rest.starts_with(':')) rest.remove_prefix(1);
      if (rest.starts_with(" - ")) rest.remove_prefix(2);
      // Bold words are a part of the sentence.
      if (rest.starts_with(' ') && (open != "**" || keyword_of(title.substr(0, end)).size() == 2))
        take(title.substr(0, end), rest);
    }
    const std::size_t start = title.rfind(" " + std::string(open));
    if (start != std::string_view::npos && title.ends_with(close) &&
        (open != "**" || keyword_of(title.substr(start)).size() == 2))
      take(title.substr(start), title.substr(0, start));
  }
  for (const std::string_view gap : {": ", " - ", " "}) {
    if (is_priority_code(title.substr(0, 2)) && title.substr(2).starts_with(gap))
      take(title.substr(0, 2), title.substr(2 + gap.size()));
  }
  if (const std::size_t dash = title.rfind(" - ");
      dash != std::string_view::npos && is_priority_code(title.substr(dash + 3)))
    take(title.substr(dash), title.substr(0, dash));
  return found;
}

Record record_of_item(const MarkdownLine& line) {
  const std::string whole = on_one_line(line.content);
  if (whole.empty()) throw Error(Exit::bad_input, "the item has no title");
  if (!is_utf8(whole)) throw Error(Exit::bad_input, "the item is not valid text; save the file as UTF-8");
  std::string_view title = whole;
  const std::vector<int> priorities = take_priorities(title);
  Record record{.line = line.number,
                .origin = {.format = std::string(kMarkdown), .record = "{}"},
                .title = std::string(title),
                .author = std::string(kMarkdown),
                .dated = false};
  if (!priorities.empty()) record.priority = priorities.front();
  if (std::ranges::count(priorities, record.priority) != std::ssize(priorities))
    throw Error(Exit::bad_input, fmt::format("{} has two priorities", quoted_value(whole)));
  if (is_listed(line.box, "x X ✓ ✔") || line.box == "-") {
    record.closed = {record.author, {}, line.box == "-" ? "canceled" : ""};
  } else if (line.box == "/") {
    record.deferred = record.under_way = true;
  } else if (!line.box.empty()) {
    throw Error(Exit::bad_input, fmt::format("the box is [{}], but must be [ ], [x], [-] or [/]", line.box));
  }
  return record;
}

/// Follows the headings and the nesting of lists down a page.
class Checklist {
 public:
  Checklist(const std::vector<MarkdownLine>& lines, Remarks& remarks) : remarks_(remarks) {
    const auto headings = [&](const auto& test) {
      return std::ranges::count_if(lines, test, &MarkdownLine::level);
    };
    has_page_title_ = headings([](int level) { return level == 1; }) == 1 &&
                      headings([](int level) { return level > 1; }) > 0;
    for (const MarkdownLine& line : lines) read(line);
  }

  std::vector<Record> records() && {
    for (Record& record : records_) record.body = to_utf8(trim(record.body));
    return std::move(records_);
  }

 private:
  struct OpenItem {
    std::size_t indent = 0;
    std::size_t record = 0;
    /// How far the first line of its body is indented.
    std::optional<std::size_t> body_indent;
  };

  void read(const MarkdownLine& line) {
    using enum MarkdownLine::Kind;
    if (line.kind != blank && line.kind != code) {
      while (!open_.empty() && open_.back().indent >= line.indent) open_.pop_back();
    }
    if (line.kind == item) {
      add_item(line);
    } else if (!open_.empty()) {
      add_to_body(line);
    } else if (line.kind == heading && !(line.level == 1 && has_page_title_)) {
      while (!headings_.empty() && headings_.back().first >= line.level) headings_.pop_back();
      headings_.emplace_back(line.level, to_utf8(on_one_line(line.content)));
    }
  }

  void add_item(const MarkdownLine& line) {
    try {
      Record record = record_of_item(line);
      record.origin.id = ids_.next(record.title);
      if (!open_.empty()) record.parent = records_[open_.back().record].origin.id;
      for (const auto& [level, name] : headings_) {
        if (name.size() > limits::kName)
          throw Error(Exit::bad_input, "the heading above it is too long for a label");
        if (!name.empty()) record.labels.push_back(name);
      }
      open_.push_back({line.indent, records_.size()});
      records_.push_back(std::move(record));
    } catch (const Error& error) {
      remarks_.invalid(line.number, error.what());
    }
  }

  void add_to_body(const MarkdownLine& line) {
    OpenItem& item = open_.back();
    std::string& body = records_[item.record].body;
    if (!line.text.empty()) {
      item.body_indent = item.body_indent.value_or(line.indent);
      body.append(line.indent - std::min(line.indent, *item.body_indent), ' ').append(line.text);
    } else if (line.kind == MarkdownLine::Kind::blank && body.ends_with("\n\n")) {
      return;
    }
    body += '\n';
  }

  Remarks& remarks_;
  bool has_page_title_ = false;
  TitleIds ids_;
  std::vector<std::pair<int, std::string>> headings_;
  std::vector<OpenItem> open_;
  std::vector<Record> records_;
};

std::vector<Record> read_markdown(std::string_view decoded, Remarks& remarks) {
  const std::string text = with_plain_spaces(decoded);
  check_line_count(text, remarks);
  return Checklist(markdown_lines(text, remarks), remarks).records();
}

bool looks_like_markdown(std::string_view text) {
  return !starts_as_json(text) && has_checklist_item(with_plain_spaces(text));
}

}  // namespace

constexpr Format kMarkdownFormat{.name = kMarkdown,
                                 .body_member = kPlainBody,
                                 .detect = looks_like_markdown,
                                 .read = read_markdown,
                                 .restore = restore_plain,
                                 .extensions = ".md .markdown",
                                 .plain = true};

}  // namespace grite
