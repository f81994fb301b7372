#pragma once

#include <vector>

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel study`, and its `oracle`, `tolerance` and `strategies`.
std::vector<Command> study_commands();

}  // namespace grite::kernels
