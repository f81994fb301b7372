#pragma once

#include <vector>

#include "grite/commands/command.h"

namespace grite {

std::vector<Command> redact_commands();

}  // namespace grite
