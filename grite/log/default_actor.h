#pragma once

#include <string>

#include "grite/log/store.h"

namespace grite {

/// Makes `name` what `Keyring::default_name` gives for `worktree`. The caller must not hold the store lock.
void set_default_name(Store& store, const std::string& worktree, const std::string& name);

}  // namespace grite
