#pragma once

#include <cstdint>
#include <string>

#include "kernels/format/tokens.h"
#include "kernels/oracle/harness.h"

// What a file's header lines decide and its machine code does not show. Constants stand as their values, so
// two files with the same tokens are run in the same way at every shape.

namespace grite::kernels::gate {

/// The grid, the block and the dynamic shared memory.
Tokens launch_tokens(const Harness& harness, const Launch& launch, Element dtype);

/// The op, and the `requires:`, `scratch:` and `zeroed:` lines.
Tokens header_tokens(const Harness& harness, Element dtype);

/// What every `__launch_bounds__` and `__maxnreg__` of the file and its headers says.
Tokens bound_tokens(const KernelFile& kernel, Element dtype);

/// With each dim at the end of its range. Throws Error (bad input) if it has no value there.
std::int64_t dynamic_shared_bytes(const Harness& harness, const Launch& launch, Element dtype);

}  // namespace grite::kernels::gate
