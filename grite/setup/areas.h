#pragma once

#include <vector>

#include "grite/commands/command.h"

namespace grite {

/// `guard` and `setup`, for `add_areas`.
std::vector<Area> setup_areas();

std::vector<Command> setup_commands();
std::vector<Command> guard_commands();

}  // namespace grite
