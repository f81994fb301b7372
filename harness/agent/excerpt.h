#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Any bytes as text for the log or a prompt: UTF-8 with no NUL, with secrets masked before it is cut, of at
// most `size` bytes, which is 16 or more. `[...]` marks a cut.

namespace grite::harness {

std::string opening_of(std::string_view bytes, std::size_t size);
std::string ending_of(std::string_view bytes, std::size_t size);

}  // namespace grite::harness
