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
/// Whether `word` is in `patterns`, which spaces separate. A final `*` stands for any ending.
bool matches(std::string_view word, std::string_view patterns);

/// The index of the bracket that closes the one at `open`, or the size if none does.
std::size_t closing_bracket(std::span<const std::string> tokens, std::size_t open);
/// The parts between the commas that no bracket encloses.
std::vector<Tokens> split_at_commas(std::span<const std::string> tokens);

}  // namespace grite::kernels
