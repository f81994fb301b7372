#include "grite/import/decoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "grite/base/error.h"
#include "grite/base/recode.h"
#include "grite/base/text.h"

namespace grite {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
/// What some DOS programs still put at the end of a file.
constexpr char kEndOfFileMark = '\x1A';

struct WideEncoding {
  const char* name;
  std::string_view mark;
  /// Which of the first four bytes are zero when a text without a mark starts in ASCII.
  std::string_view zeros;
};

constexpr std::array kWideEncodings{
    WideEncoding{"UTF-32LE", "\xFF\xFE\0\0"sv, ".000"},
    WideEncoding{"UTF-32BE", "\0\0\xFE\xFF"sv, "000."},
    WideEncoding{"UTF-16LE", "\xFF\xFE", ".0.0"},
    WideEncoding{"UTF-16BE", "\xFE\xFF", "0.0."},
};

const WideEncoding* wide_encoding_of(std::string_view bytes) {
  std::string zeros;
  for (const char byte : bytes.substr(0, 4)) zeros += byte == '\0' ? '0' : '.';
  const auto found = std::ranges::find_if(kWideEncodings, [&](const WideEncoding& encoding) {
    return bytes.starts_with(encoding.mark) || zeros == encoding.zeros;
  });
  return found == kWideEncodings.end() ? nullptr : &*found;
}

Recoded convert_to_utf8(std::string_view bytes, const char* encoding) {
  if (auto converted = recode(bytes, encoding, "UTF-8")) return *std::move(converted);
  throw Error(Exit::environment, fmt::format("this system cannot read {}", encoding),
              "save the file as UTF-8");
}

/// Whether some character of `line` is a well-formed sequence of several bytes, which is rare by chance.
bool has_utf8_sequence(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto lead = static_cast<unsigned char>(line[i]);
    if (lead >= 0xC2 && is_utf8(line.substr(i, lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2))) return true;
  }
  return false;
}

/// Line by line, because a file that several programs appended to can be in both encodings.
std::string mend_windows_1252(std::string_view text, Remarks& remarks) {
  std::string mended;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    Recoded converted;
    if (!is_utf8(line) && !has_utf8_sequence(line)) converted = convert_to_utf8(line, "WINDOWS-1252");
    if (converted.complete)
      remarks.warn("not UTF-8, so read as Windows-1252", fmt::format("line {}", number));
    mended += converted.complete ? converted.text : line;
  }
  return mended;
}

void use_line_feeds(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::size_t kept = 0;
  for (const char byte : text) {
    while (byte == '\n' && kept > 0 && text[kept - 1] == '\r') --kept;
    text[kept++] = byte;
  }
  text.resize(kept);
}

bool is_conflict_marker(const Passage& line) {
  return line.text.starts_with("<<<<<<<") || line.text.starts_with(">>>>>>>");
}

[[noreturn]] void refuse_conflict(const Passage& marker, const Remarks& remarks, std::string hint) {
  remarks.refuse(marker.line, "the file has the markers of an unresolved merge conflict",
                 hint.empty() ? "resolve it, and import the file again" : std::move(hint));
}

}  // namespace

std::string decode_text(std::string_view bytes, Remarks& remarks) {
  std::string text;
  if (const WideEncoding* wide = wide_encoding_of(bytes)) {
    Recoded converted = convert_to_utf8(bytes, wide->name);
    if (!converted.complete) {
      remarks.refuse(std::ranges::count(converted.text, '\n') + 1,
                     fmt::format("the file starts as {} but is not valid from here on", wide->name),
                     "export the file again, or save it as UTF-8");
    }
    text = std::move(converted.text);
  } else {
    text = bytes;
  }
  if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
  if (text.ends_with(kEndOfFileMark)) text.pop_back();
  use_line_feeds(text);
  if (!is_utf8(text)) return mend_windows_1252(text, remarks);
  return text;
}

std::optional<Passage> find_filled_line(std::string_view text,
                                        const std::function<bool(const Passage&)>& test) {
  for (std::int64_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with(kUtf8Mark)) line.remove_prefix(kUtf8Mark.size());
    if (const Passage passage{number, trim(line)}; !passage.text.empty() && test(passage)) return passage;
  }
  return std::nullopt;
}

std::vector<Passage> filled_lines(std::string_view text, std::size_t most) {
  std::vector<Passage> lines;
  find_filled_line(text, [&](const Passage& line) {
    lines.push_back(line);
    return lines.size() >= most;
  });
  return lines;
}

void refuse_conflict_marker(const Passage& line, const Remarks& remarks) {
  if (is_conflict_marker(line)) refuse_conflict(line, remarks, {});
}

void refuse_conflict_markers(std::string_view text, const Remarks& remarks, std::string hint) {
  if (const auto marker = find_filled_line(text, is_conflict_marker))
    refuse_conflict(*marker, remarks, std::move(hint));
}

bool starts_as_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  text = trim(text.substr(1));
  if (text.starts_with('[')) text = trim(text.substr(1));
  return text.starts_with('{') || text == "]" || text == "]]";
}

}  // namespace grite
