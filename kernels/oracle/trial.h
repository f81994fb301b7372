#pragma once

#include <optional>

#include "kernels/oracle/harness.h"
#include "kernels/oracle/problems.h"
#include "kernels/oracle/verify.h"

namespace grite::kernels {

struct Outcome {
  /// Its `backend` and `first_test` are left empty.
  std::optional<Failure> failure;
  /// An output of zeros would have failed.
  bool counts = false;
  std::size_t unjudged = 0;
};

/// Runs one case and judges it. Any thread may call. Throws what the harness and the program throw, and
/// Stopped.
Outcome run_trial(const Harness& harness, Program& program, Problems& problems, const Case& test,
                  const VerifyOptions& options);

}  // namespace grite::kernels
