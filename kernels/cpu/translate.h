#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// These take a preprocessor's output, and look only at what is not from a system header.

namespace grite::kernels::cpu {

/// Views into the code: each a name, a number, a literal or one other character.
using Words = std::vector<std::string_view>;
Words own_words(std::string_view code);
bool is_word_character(char c);

/// With each `__shared__` declaration in plain C++, and volatile accesses kept apparent. No line moves.
std::string translate(std::string_view code);

bool has_inline_assembly(std::string_view code);

/// In words, the first thing that the code names and only a GPU has. The name may be the kernel's own, so
/// this only explains why code did not compile.
std::optional<std::string> gpu_only_feature(std::string_view code);

/// The same for a header that the preprocessor, by what it `said`, did not find.
std::optional<std::string> gpu_only_header(std::string_view said);

}  // namespace grite::kernels::cpu
