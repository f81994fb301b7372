#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grite::kernels {

using Tokens = std::vector<std::string>;

/// C++ text that has no comments, as names, numbers, quoted literals and operators.
Tokens tokenize(std::string_view text);
/// Text that gives the same tokens again.
std::string spell(std::span<const std::string> tokens);
bool is_identifier(std::string_view token);

}  // namespace grite::kernels
