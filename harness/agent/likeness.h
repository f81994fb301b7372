#pragma once

#include <filesystem>
#include <string>

#include "harness/agent/plan.h"
#include "harness/agent/recall.h"
#include "harness/judge/conventions.h"

// How a task is filed in the memory. `root` is a worktree that is reset to the task's base.

namespace grite::harness {

/// Its tags name the op and the fault, where there are such.
Likeness likeness_of(const RepairTask& task, const std::filesystem::path& root);

/// The `judge_tag` of all but the file's own text that a verdict depends on. For a built-in check that is the
/// contract and the local headers; a user's check may read any file of the base.
std::string judge_of(const RepairTask& task, const Plan& plan, const std::filesystem::path& root);

}  // namespace grite::harness
