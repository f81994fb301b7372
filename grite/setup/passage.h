#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "grite/base/error.h"

// Whole lines that grite keeps within a file of the user's.

namespace grite {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// `FILE:LINE: PROBLEM`, as bad input, for the line that holds the byte `at`.
Error fault_in(const std::filesystem::path& file, std::string_view text, std::size_t at,
               std::string_view problem);

/// Throws Error (bad input) for UTF-16, or anything else with a NUL.
void require_plain_text(const std::filesystem::path& file, std::string_view text);

/// `lines`, with CRLF if the first line of `text` ends so.
std::string with_line_ends_of(std::string_view text, std::string_view lines);

/// `text`, a blank line, and `lines`.
std::string with_paragraph(std::string text, std::string_view lines);

struct Extent {
  std::size_t at = 0;
  std::size_t size = 0;
};

/// `text` less `extent` and a blank line before it.
std::string without_paragraph(std::string text, Extent extent);

/// From the start of the line that starts with `begin` to the end of that which starts with `end`. Throws
/// Error (bad input) if only one of them is there, or either is there twice.
std::optional<Extent> find_passage(const std::filesystem::path& file, std::string_view text,
                                   std::string_view begin, std::string_view end);

}  // namespace grite
