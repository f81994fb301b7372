#pragma once

#include <filesystem>

#include "grite/os/process.h"

namespace grite::harness {

/// Runs a program so that nothing in its process group outlives it or this process, even after `kill -9`. At
/// `spec.timeout`, on a stop signal and at this process's death, the group gets SIGTERM and at most 2 seconds
/// later SIGKILL. It reads the file `input`, and `out` is the end of both its streams. Throws Interrupted.
ProcessResult run_tethered(ProcessSpec spec, const std::filesystem::path& input = "/dev/null");

}  // namespace grite::harness
