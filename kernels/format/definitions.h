#pragma once

#include <string_view>

#include "kernels/format/kernel_file.h"
#include "kernels/format/macros.h"

namespace grite::kernels {

/// Follows the directives of `code`, which is the kernel's source without comments, and fills in the kernel's
/// headers and constants. Returns the macros that hold at its end; a constexpr function of one `return` is
/// one. What it cannot understand it leaves to the compiler. Throws Error (bad input) past the limits on
/// headers.
Macros read_definitions(std::string_view code, KernelFile& kernel);

}  // namespace grite::kernels
