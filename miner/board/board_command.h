#pragma once

#include "grite/commands/command.h"

namespace grite::board {

Command board_command();

}  // namespace grite::board
