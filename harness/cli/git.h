#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/workplace.h"

namespace grite::harness {

/// `place`, with a git that reads objects as they are, whatever `git replace` says, and paths as they are
/// written.
Workplace literal(const Workplace& place);
/// `place`, with `key` set above all of git's config files.
Workplace with_git_setting(const Workplace& place, std::string_view key, std::string_view value);

/// The fields of git's output with `-z`.
std::vector<std::string> nul_separated(std::string_view output);

/// The id that `name` stands for, such as a ref or `COMMIT:PATH`. Nothing if git knows no such name.
std::optional<std::string> object_named(const Workplace& place, const std::string& name);
bool has_commit(const Workplace& place, const std::string& commit);
bool is_ancestor(const Workplace& place, const std::string& commit, const std::string& of);

/// Detaches HEAD at `commit` and overwrites the tracked files. No hook runs. Throws Error.
void check_out(const Workplace& worktree, const std::string& commit);

}  // namespace grite::harness
