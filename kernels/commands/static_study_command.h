#pragma once

#include "grite/commands/command.h"

namespace grite::kernels {

/// `kernel study static`.
Command static_study_command();

}  // namespace grite::kernels
