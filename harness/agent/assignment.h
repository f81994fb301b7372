#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/agent/recall.h"
#include "harness/judge/conventions.h"

namespace grite::harness {

/// All that an editor is told for one attempt.
struct Assignment {
  RepairTask task;
  /// The actor that holds the claim.
  std::string holder;
  /// From 1, within the run.
  int number = 1;
  Likeness likeness;
  /// The files that it may change, as it finds them.
  Texts start;
  /// For a family: the kernels that still fail, and how.
  std::map<std::string, std::string> failing;
  /// What was tried on this task, in any run, oldest first.
  std::vector<Attempt> earlier;
  Memory memory;
};

/// What an editor made of an assignment.
struct Proposal {
  /// The task's files as they should be.
  std::optional<Texts> texts;
  /// Why it is not to be judged. If this is empty there are `texts`.
  std::string refusal;
  /// The editor's own record of `texts`, for the log if that passes.
  std::optional<Attempt> pair;
  /// What it learnt on the way, for the log in any case.
  std::vector<Attempt> lessons;
  /// Another attempt would find nothing new.
  bool exhausted = false;
};

}  // namespace grite::harness
