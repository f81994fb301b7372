#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "kernels/ops/shapes.h"
#include "kernels/oracle/harness.h"

namespace grite::kernels {

/// Sizes by the names of dims, which may be those of several ops.
using AskedShape = std::map<std::string, std::int32_t>;

/// Reads `B=1,S=8192,H=4096`. Throws Error (bad input).
AskedShape parse_asked_shape(std::string_view text);

/// The first of `large_shapes`, with the sizes that `asked` gives to the op's dims. Throws Error (bad input)
/// if the kernel rules that shape out, or it is too large to time and check.
Shape shape_to_time(const Harness& harness, const AskedShape& asked);

}  // namespace grite::kernels
