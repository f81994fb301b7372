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
  /// The task's report, which has such cases for the kernels of a family.
  std::string report;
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
  /// For a family: the kernel that the above is about, those that the fix mends, and those whose code it
  /// changes that fail as they did.
  std::string kernel;
  std::vector<std::string> mended;
  std::vector<std::string> unmended;

  bool passed() const { return !refusal && !verdict.failure && (!contest || contest->won); }
};

/// Judges the file of the worktree at `root` as a fix of `original`. Op files and headers are those of the
/// original's commit. Throws Error: bad input for an original that gives nothing to judge by, environment for
/// a missing compiler or GPU. If the path belongs to a family, the fix may change the family's files, and
/// must mend one of its kernels and break none.
Judgement judge(const Workplace& root, const Original& original, const kernels::Host& host,
                const JudgeOptions& options);

}  // namespace grite::harness
