#pragma once

#include <string_view>

namespace grite::kernels {

/// The text of a built-in op's file. Empty if there is none of that name.
std::string_view builtin_op_definition(std::string_view name);

}  // namespace grite::kernels
