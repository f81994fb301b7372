#pragma once

#include <vector>

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel verify`, `kernel replay` and `kernel ops`.
std::vector<Command> verify_commands();

}  // namespace grite::kernels
