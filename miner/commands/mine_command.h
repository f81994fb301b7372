#pragma once

#include "grite/commands/command.h"

namespace grite::miner {

Command mine_command();

}  // namespace grite::miner
