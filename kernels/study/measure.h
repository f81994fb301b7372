#pragma once

#include <cstddef>

#include "kernels/oracle/trial.h"

namespace grite::kernels {

/// All that any judge needs of one case's outputs.
struct Measurement {
  /// The greatest distance from the reference, once that is rounded to the output's type. It is infinite if
  /// either has a NaN or an infinity, which the published validator never accepts.
  double error = 0;
  /// As `torch.allclose` with rtol 1e-2 and atol 1e-5.
  bool is_close = true;
  /// Every element was written, and lies within its derived bound.
  bool is_within_bounds = true;
  std::size_t elements = 0;
  /// Those that have no bound.
  std::size_t unjudged = 0;
};

/// `seen` has no fault.
Measurement measure_outputs(const Observation& seen, const Problem& problem);

}  // namespace grite::kernels
