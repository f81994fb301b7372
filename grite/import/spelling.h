#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How people spell the values of a backlog.

namespace grite {

/// With a space for each non-breaking one, a line feed for each carriage return, and no zero-width spaces.
std::string with_plain_spaces(std::string_view text);

/// Trimmed, with one space for each run of white space.
std::string on_one_line(std::string_view text);

/// Only the ASCII letters and digits, full-width or not, in lower case: the same for `Blocked by` and
/// `BLOCKED_BY`.
std::string keyword_of(std::string_view text);

/// Whether `word` is one of `words`, which have spaces between them.
bool is_listed(std::string_view word, std::string_view words);

bool is_digits(std::string_view text);

/// The digits of a whole number that is spelled `12`, `012`, `12.0`, `12,0` or `1.2E+01`; else empty.
std::string whole_number_in(std::string_view text);

/// In quotes and cut short, for a message.
std::string quoted_value(std::string_view text);

/// Reads `1`, `1.0`, `P1`, `High`, `2 - High`, `No priority` and the like.
std::optional<int> priority_named(std::string_view text);

enum class Progress : std::uint8_t { open, under_way, done, dropped };

/// Reads a status such as `To Do`, `In Review`, `Done` or `Won't fix`.
std::optional<Progress> progress_named(std::string_view text);

}  // namespace grite
