#pragma once

#include <string>
#include <string_view>

namespace grite::kernels::cpu {

/// A preprocessor's output, with each `__shared__` declaration in plain C++, and volatile accesses kept
/// apparent. No line moves, and what is from a system header stays as it is.
std::string translate(std::string_view code);

}  // namespace grite::kernels::cpu
