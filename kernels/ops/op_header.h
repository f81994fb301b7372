#pragma once

#include <string>
#include <string_view>

#include "kernels/ops/op.h"

namespace grite::kernels {

/// Fills `op`, but for its digest, from the header lines of `source`. Throws Error (bad input) as
/// `FILE:LINE: cause`.
void read_op_header(std::string_view source, const std::string& file, Op& op);

}  // namespace grite::kernels
