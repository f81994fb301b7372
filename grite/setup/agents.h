#pragma once

#include <filesystem>

#include "grite/setup/plan.h"

// The project files by which a coding agent finds grite. `root` is that of a worktree.

namespace grite {

void plan_claude(Plan& plan, const std::filesystem::path& root);
void plan_codex(Plan& plan, const std::filesystem::path& root);

}  // namespace grite
