#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Makes untrusted text fit for a terminal. Any thread may call.

namespace grite {

/// `text` as one line of UTF-8 that can neither move the cursor nor reorder what is beside it: escape
/// sequences, control characters and bidirectional controls are dropped, and breaks and tabs become spaces.
std::string printable(std::string_view text);

/// The columns that printable text takes.
std::size_t display_width(std::string_view text);

/// The longest start of printable text that takes at most `columns`.
std::string_view fit(std::string_view text, std::size_t columns);

}  // namespace grite
