#pragma once

#include <string>
#include <string_view>

#include "grite/os/environment.h"

namespace grite::kernels {

/// Of `env`, what Python, its libraries and their compilers need, and no secrets.
Environment python_environment(const Environment& env);

/// The Python to run `source` with: $GRITE_PYTHON; else, of the active environment's and those on the PATH,
/// the first that has NumPy and the GPU libraries that `source` imports, or the one that lacks the fewest.
/// Throws Error (environment) if there is none.
std::string find_python(const Environment& env, std::string_view source);

}  // namespace grite::kernels
