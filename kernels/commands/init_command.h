#pragma once

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel init`
Command init_command();

}  // namespace grite::kernels
