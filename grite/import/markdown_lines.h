#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/import/remarks.h"

namespace grite {

struct MarkdownLine {
  /// `code` is what follows the line that opens a fence, down to the one that closes it.
  enum class Kind : std::uint8_t { blank, prose, code, heading, item };

  Kind kind = Kind::prose;
  std::int64_t number = 0;
  /// In columns, with a tab stop at every fourth.
  std::size_t indent = 0;
  /// After the indent, and without comments.
  std::string text;
  /// What a heading or an item says.
  std::string content;
  /// Of a heading, 1 to 6; else 0.
  int level = 0;
  /// What is between an item's brackets, trimmed.
  std::string box;
};

/// The lines of a page, less its front matter and its comments. Unlike in CommonMark, an item may be indented
/// by any amount, as people do. Refuses conflict markers, and a fence or a comment that is never closed and
/// so would hide an item.
std::vector<MarkdownLine> markdown_lines(std::string_view text, const Remarks& remarks);

/// Whether any line looks like an item, wherever it stands.
bool has_checklist_item(std::string_view text);

}  // namespace grite
