#pragma once

#include <string_view>

#include "kernels/format/kernel_file.h"
#include "kernels/format/macros.h"

namespace grite::kernels {

constexpr std::size_t kMostHeaders = 256;

/// Fills in the kernel's constants from preprocessed `code` and from `macros`, to which it adds functions.
void read_constants(std::span<const std::string> code, Macros& macros, KernelFile& kernel);

/// Follows the directives of `code`, which is the kernel's source without comments, and fills in the kernel's
/// headers and constants. Returns the macros that hold at its end; a constexpr function of one `return` is
/// one. What it cannot understand it leaves to the compiler. Throws Error (bad input) past the limits on
/// headers. `active`, if given, gets the tokens of all that no `#if` leaves out, headers included.
Macros read_definitions(std::string_view code, KernelFile& kernel, Tokens* active = nullptr);

}  // namespace grite::kernels
