#pragma once

#include "kernels/format/extract/program.h"
#include "kernels/format/macros.h"

namespace grite::kernels::extract {

/// As read_definitions, for a kernel with a `source:` line. An alias of a plain type is a macro too.
Macros read_real_macros(const Program& program, KernelFile& kernel);

}  // namespace grite::kernels::extract
