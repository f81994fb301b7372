#pragma once

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel gate`.
Command gate_command();

}  // namespace grite::kernels
