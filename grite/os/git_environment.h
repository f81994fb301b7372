#pragma once

#include "grite/os/environment.h"

namespace grite {

/// `env` less the variables that tie git to one repository, such as the GIT_DIR and GIT_INDEX_FILE of a hook.
Environment without_repository(Environment env);

}  // namespace grite
