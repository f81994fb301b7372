#include "grite/import/json_passages.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/limits.h"

namespace grite {
namespace {

/// The event around a record takes some levels for itself.
constexpr std::size_t kRecordNesting = limits::kNesting - 8;

struct Extent {
  std::size_t size = 0;
  std::size_t depth = 0;
};

/// How far the object or array at the start of `text` reaches, going by brackets and quotes alone.
Extent extent_of(std::string_view text) {
  Extent extent;
  std::size_t depth = 0;
  bool quoted = false;
  while (extent.size < text.size()) {
    const char byte = text[extent.size++];
    if (quoted) {
      if (byte == '\\' && extent.size < text.size()) ++extent.size;
      quoted = byte != '"' && byte != '\n';
    } else if (byte == '"') {
      quoted = true;
    } else if (byte == '{' || byte == '[') {
      extent.depth = std::max(extent.depth, ++depth);
    } else if ((byte == '}' || byte == ']') && --depth == 0) {
      break;
    }
  }
  return extent;
}

void each_bracketed_passage(std::string_view text, const std::function<void(const Passage&)>& visit) {
  std::int64_t line = 1;
  bool in_array = false;
  while (!text.empty()) {
    const char next = text.front();
    std::size_t size = 1;
    if (next == (in_array ? ']' : '[')) {
      in_array = !in_array;
    } else if (std::string_view(", \t\r\n").find(next) == std::string_view::npos) {
      size = next == '{' || next == '[' ? extent_of(text).size
                                        : std::min(text.find_first_of("{\n"), text.size());
      visit({line, text.substr(0, size)});
    }
    line += std::ranges::count(text.substr(0, size), '\n');
    text.remove_prefix(size);
  }
  if (in_array) visit({line, "["});
}

}  // namespace

std::string_view json_fault(const std::exception& error) {
  std::string_view cause = error.what();
  cause = cause.substr(0, std::min(cause.find("; last read"), cause.find(" parsing '")));
  const std::size_t dash = cause.find(" - ");
  return dash != std::string_view::npos ? cause.substr(dash + 3) : cause.substr(cause.find(' ') + 1);
}

void each_json_passage(std::string_view text, const std::function<void(const Passage&)>& visit) {
  const std::vector<Passage> lines = filled_lines(text, 3);
  if (lines.empty()) return;
  const auto whole = [](const Passage& line) {
    return line.text.starts_with('{') && line.text.ends_with('}');
  };
  // A file of JSON lines can start with a damaged line that looks like the start of either other form.
  const std::string_view first = lines.front().text;
  const bool array = first.starts_with('[') && (lines.size() < 3 || !whole(lines[1]) || lines[2].text == "]");
  const bool indented = first == "{" && lines.size() > 1 && lines[1].text.starts_with('"');
  if (array || indented) return each_bracketed_passage(text, visit);
  find_filled_line(text, [&](const Passage& line) {
    visit(line);
    return false;
  });
}

SortedJson parse_json_record(std::string_view text) {
  const auto invalid = [](const std::string& reason) { return Error(Exit::bad_input, reason); };
  if (text.size() > limits::kEvent) {
    throw invalid(fmt::format("the record has {} bytes; the limit is {}", text.size(), limits::kEvent));
  }
  if (text == "[") throw invalid("the file ends before its JSON array does");
  if (!text.starts_with('{')) throw invalid("not a JSON object");
  // The parser would take it for the end of the input.
  if (text.find('\0') != std::string_view::npos) throw invalid("not valid JSON: it has a NUL byte");
  if (extent_of(text).depth > kRecordNesting) {
    throw invalid(fmt::format("the record is nested more than {} deep", kRecordNesting));
  }
  try {
    return SortedJson::parse(text);
  } catch (const SortedJson::exception& error) {
    throw invalid(fmt::format("not valid JSON: {}", json_fault(error)));
  }
}

}  // namespace grite
