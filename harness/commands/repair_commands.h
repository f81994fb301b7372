#pragma once

#include "grite/commands/command.h"

namespace grite::harness {

Command repair_command();
Command agent_command();
Command judge_command();
Command mend_command();

}  // namespace grite::harness
