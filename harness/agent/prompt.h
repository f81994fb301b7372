#pragma once

#include <cstddef>
#include <string>

#include "harness/agent/assignment.h"
#include "harness/agent/plan.h"

namespace grite::harness {

constexpr std::size_t kLargestPrompt = std::size_t{64} << 10;

/// A shell command that runs the task's check from the worktree's root, and logs nothing.
std::string verify_command(const Plan& plan, const RepairTask& task);

/// Markdown of at most kLargestPrompt bytes, with secrets masked. Text from the log stands in fences that it
/// cannot close.
std::string write_prompt(const Plan& plan, const Assignment& assignment);

}  // namespace grite::harness
