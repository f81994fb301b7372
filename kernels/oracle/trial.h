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

/// What one run of a case left, for any judge.
struct Observation {
  /// A trap, an empty launch or a changed input. Then there is nothing else.
  std::optional<Failure> fault;
  /// In the order of the op's outputs.
  std::vector<std::pair<Element, Bytes>> outputs;
};

/// How closely a run is watched. A plain one has outputs that start at zero, and no check for races or
/// changed inputs.
enum class Scrutiny : std::uint8_t { full, plain };

/// Runs the case once. Throws as `run_trial` does.
Observation observe(const Harness& harness, Program& program, const Problem& problem, const Case& test,
                    Scrutiny scrutiny, const VerifyOptions& options);

}  // namespace grite::kernels
