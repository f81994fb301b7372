#pragma once

#include <filesystem>

#include "grite/os/fd.h"

namespace grite {

/// Makes this process the daemon of `grite_dir`, whose flock is held by `lock` and whose socket is
/// `listener`.
[[noreturn]] void run_daemon(const std::filesystem::path& grite_dir, Fd lock, Fd listener);

}  // namespace grite
