#pragma once

#include <string>

#include "grite/host/repository.h"

namespace grite {

/// The id of the tree that `git add -A` and a commit would record now. The index and the objects that this
/// takes are temporary, so the repository gains nothing. Throws Error (environment).
std::string tree_of_files(const Repository& repository, const Environment& env);

}  // namespace grite
