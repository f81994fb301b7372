#pragma once

#include "grite/commands/context.h"

namespace grite {

/// Those of --title, --body, --priority, --parent, --check and --check-arg that were given.
/// An empty --parent stands for none.
Fields fields_given(Context& context);

/// The tasks that --blocked-by names, each once.
std::vector<TaskId> blockers_given(Context& context);

/// A glob that is relative to `cwd`, or absolute, as a glob from `root`. Both are absolute.
/// Throws Error (bad input) if it lies outside `root`.
std::string path_from_root(const std::string& glob, const std::filesystem::path& cwd,
                           const std::filesystem::path& root);

}  // namespace grite
