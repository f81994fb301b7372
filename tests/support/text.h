#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grite::test {

/// Without their line feeds. Empty lines are kept.
std::vector<std::string> lines_in(const std::string& text);

std::string repeated(std::string_view text, std::size_t times);

/// Replaces the first `from`. Throws if there is none.
std::string with_replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace grite::test
