#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grite/state/glob.h"

namespace grite {

/// The globs from `root` for those that a user typed in `cwd`, each once and in order. Both are absolute.
///
/// A glob is relative to `cwd`, absolute, or from the root after `:/`. `{a,b}` is expanded. The names of
/// `cwd` stay literal. Throws Error (bad input) for one that is empty or outside `root`, or if there are too
/// many.
std::vector<Glob> globs_from_root(const std::vector<std::string>& typed, const std::filesystem::path& cwd,
                                  const std::filesystem::path& root);

/// Equal for the spellings of one path: with or without quoting and a last `**`, and whether or not it is a
/// file at the moment.
std::string plain_spelling(const Glob& glob);

}  // namespace grite
