#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "grite/os/environment.h"

namespace grite::kernels::gpu {

/// NVRTC and the headers that go with it.
struct Toolkit {
  std::filesystem::path nvrtc;
  /// Empty if there are none: f32 needs no header.
  std::vector<std::filesystem::path> include_dirs;
};

/// Looks in CUDA_HOME, CUDA_PATH, LD_LIBRARY_PATH, CONDA_PREFIX, /usr/local/cuda and pip's nvidia wheels, and
/// then asks the loader. One with headers is preferred. `driver_major` is the newest CUDA that the driver
/// runs.
std::optional<Toolkit> find_toolkit(const Environment& env, int driver_major);

}  // namespace grite::kernels::gpu
