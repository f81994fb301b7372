#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"
#include "harness/judge/contract.h"
#include "harness/judge/conventions.h"
#include "harness/tune/tune.h"
#include "kernels/oracle/verify.h"

namespace grite::harness {

struct JudgeOptions {
  kernels::BackendChoice backend = kernels::BackendChoice::automatic;
  /// The fix must also win a contest with the original.
  bool faster = false;
  /// A case that the original is known to fail. Without one, the judge verifies the original to find it.
  std::string known_case;
};

struct Judgement {
  /// If there is one, the oracle gave no verdict.
  std::optional<Refusal> refusal;
  /// The first failure, else a pass with the cases of all seeds.
  kernels::Verdict verdict;
  /// Those that ran. They come from the system's randomness, after the file was read.
  std::vector<std::uint64_t> seeds;
  /// The original's failing case, if it has one.
  std::string original_case;
  /// With `faster`, for a fix that is right.
  std::optional<Contest> contest;

  bool passed() const { return !refusal && !verdict.failure && (!contest || contest->won); }
};

/// Judges the file of the worktree at `root` as a fix of `original`. Op files and headers are those of the
/// original's commit. Throws Error: bad input for an original that gives nothing to judge by, environment for
/// a missing compiler or GPU.
Judgement judge(const Workplace& root, const Original& original, const kernels::Host& host,
                const JudgeOptions& options);

}  // namespace grite::harness
