#pragma once

#include <cstdint>
#include <functional>
#include <optional>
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

/// The first line that is not blank and passes `test`, without white space or a byte order mark at its ends.
std::optional<Passage> find_filled_line(std::string_view text,
                                        const std::function<bool(const Passage&)>& test);

/// The first `most` lines that are not blank, trimmed likewise.
std::vector<Passage> filled_lines(std::string_view text, std::size_t most = SIZE_MAX);

/// Throws Error (bad input) if `line` is the marker of a merge conflict.
void refuse_conflict_marker(const Passage& line, const Remarks& remarks);

/// The same for every line of `text`. An empty `hint` stands for the usual one.
void refuse_conflict_markers(std::string_view text, const Remarks& remarks, std::string hint = {});

/// Whether `text` starts with a JSON object, or with an array that is empty or holds objects or arrays.
bool starts_as_json(std::string_view text);

}  // namespace grite
