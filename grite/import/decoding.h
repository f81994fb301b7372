#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grite/import/remarks.h"

namespace grite {

/// The text of a file as UTF-8 with line feeds and no byte order mark. Lines keep their numbers.
/// Reads UTF-8, UTF-16 and UTF-32, and Windows-1252 with a warning. A damaged line of UTF-8 stays as it is,
/// for the reader to name. Throws Error (bad input) if the file is no text.
std::string decode_text(std::string_view bytes, Remarks& remarks);

/// A part of a text, and the line that it starts on, counting from 1.
struct Passage {
  std::int64_t line = 0;
  std::string_view text;
};

/// The lines that are not blank, without white space or a byte order mark at their ends.
std::vector<Passage> filled_lines(std::string_view text);

bool is_conflict_marker(const Passage& line);

/// Throws Error (bad input) if `line` is the marker of a merge conflict.
void refuse_conflict_marker(const Passage& line, const Remarks& remarks);

/// Whether `text` starts with a JSON object, or with an array that is empty or holds objects or arrays.
bool starts_as_json(std::string_view text);

}  // namespace grite
