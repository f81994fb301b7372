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
  /// What was tried on this task, in any run, oldest first.
  std::vector<Attempt> earlier;
  Memory memory;
};

/// What an editor made of an assignment.
struct Proposal {
  /// The whole file as it should be.
  std::optional<std::string> source;
  /// Why it is not to be judged. If this is empty there is a `source`.
  std::string refusal;
  /// The editor's own record of `source`, for the log if that passes.
  std::optional<Attempt> pair;
  /// What it learnt on the way, for the log in any case.
  std::vector<Attempt> lessons;
  /// Another attempt would find nothing new.
  bool exhausted = false;
};

}  // namespace grite::harness
