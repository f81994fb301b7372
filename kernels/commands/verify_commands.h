#pragma once

#include <vector>

#include "grite/commands/command.h"

namespace grite::kernels {

/// `own`, and then --backend, --op, --dtype, -I and -D.
std::vector<Parameter> with_kernel_options(std::vector<Parameter> own);

/// `kernel verify`, `kernel replay` and `kernel ops`.
std::vector<Command> verify_commands();

}  // namespace grite::kernels
