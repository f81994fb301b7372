#pragma once

#include "grite/commands/command.h"

namespace grite::harness {

Command faults_command();

}  // namespace grite::harness
