#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/format/expression.h"
#include "kernels/format/tokens.h"

// Pieces of C++, as tokens. None of these minds unbalanced brackets.

namespace grite::kernels::drafting {

using Phrase = std::span<const std::string>;
using WordList = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, WordList words);
bool has_token(Phrase phrase, std::string_view token);
/// Empty past the end.
std::string_view token_at(Phrase phrase, std::size_t index);
Tokens tokens_of(Phrase phrase);

/// What stands between the bracket at `open` and its partner.
Phrase inside(Phrase phrase, std::size_t open);
/// The first `token` at or after `from` that no bracket encloses, or the size.
std::size_t find_outside(Phrase phrase, std::string_view token, std::size_t from = 0);
/// The `>` that closes the template arguments opened at `open`, or the size.
std::size_t closing_angle(Phrase phrase, std::size_t open);
/// What stands between those two. A `>>` that closes inner arguments as well leaves them their `>`.
Tokens inside_angles(Phrase phrase, std::size_t open);
/// The parts between commas, of which an empty phrase has none. With `of_types`, `<` is a bracket.
std::vector<Tokens> items_of(Phrase phrase, bool of_types = false);
/// Without parentheses around the whole.
Phrase unwrapped(Phrase phrase);

/// Puts in the value of each token that has one, in parentheses where it needs them.
Tokens substituted(Phrase phrase, const std::function<std::optional<Tokens>(const std::string&)>& value_of);
/// The value of integer arithmetic, if it has one.
std::optional<std::int64_t> integer_value(Phrase phrase, const Bindings& bindings);
/// As a person would type it.
std::string written(Phrase phrase);

/// In lower case: `d_numRows2` has `d`, `num` and `rows`.
Tokens words_in(std::string_view name);
bool has_word(std::string_view name, WordList words);

}  // namespace grite::kernels::drafting
