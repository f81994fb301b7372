#pragma once

#include <span>
#include <string_view>

#include "kernels/format/element.h"

// The two published kinds of tolerance. Each is a limit on Measurement::error.

namespace grite::kernels {

/// As in the gpuemu corpus. An op that is not there gets the commonest, and bf16 gets 8 times that of f16,
/// since it has 3 bits fewer.
double hand_set_tolerance(std::string_view op, Element dtype);

/// 1.5 times the 95th percentile of `errors`, which are those of correct kernels.
double calibrated_tolerance(std::span<const double> errors);

}  // namespace grite::kernels
