#pragma once

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel bench`
Command bench_command();

}  // namespace grite::kernels
