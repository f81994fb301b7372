#pragma once

#include "grite/commands/command.h"

namespace grite::harness {

Command faults_command();
Command simulate_command();
Command scale_command();

Command experiment_command();
Command experiment_agent_command();

}  // namespace grite::harness
