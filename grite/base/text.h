#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grite {

bool is_utf8(std::string_view text);

/// `text` with each byte that is not part of valid UTF-8 replaced by U+FFFD.
std::string to_utf8(std::string_view text);

/// With `A` to `Z` in lower case, and all other bytes as they are.
std::string ascii_lower(std::string_view text);

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

/// The pieces between `separator`s, less the empty ones. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace grite
