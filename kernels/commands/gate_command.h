#pragma once

#include "grite/commands/command.h"

namespace grite::kernels {

inline constexpr Parameter kArchitectureOption{"--arch", Type::word, "ARCH",
                                               "The architecture to compile for (default: sm_90)"};

/// `kernel gate`.
Command gate_command();

}  // namespace grite::kernels
