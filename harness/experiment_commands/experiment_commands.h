#pragma once

#include "grite/commands/command.h"

namespace grite::harness {

Command faults_command();
Command scale_command();

}  // namespace grite::harness
