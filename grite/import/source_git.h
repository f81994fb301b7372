#pragma once

#include <string>
#include <string_view>

#include "grite/host/git.h"

// Running git in a repository that is imported from.

namespace grite {

/// The caller's environment, less all that ties git to another repository or changes what it reads.
Environment neutral_environment(const Environment& callers);

/// All that `spec` prints. Throws Error (bad input) if it fails, or with `too_large_hint` if that is more
/// than `kImportLimit`.
std::string source_git_output(ProcessSpec spec, const Repository& repository, std::string too_large_hint);

/// Takes the text up to the next `end` off the front of `rest`.
std::string_view take_until(std::string_view& rest, char end);

}  // namespace grite
