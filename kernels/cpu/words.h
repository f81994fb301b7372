#pragma once

#include <string_view>
#include <vector>

namespace grite::kernels::cpu {

/// Views into code: each a name, a number, a literal or one other character.
using Words = std::vector<std::string_view>;

/// Of a preprocessor's output, less its directives and what is from a system header or the prelude.
Words own_words(std::string_view code);

bool is_word_character(char c);

}  // namespace grite::kernels::cpu
