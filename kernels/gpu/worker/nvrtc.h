#pragma once

#include <filesystem>
#include <vector>

namespace grite::kernels::gpu {

/// Compiles `source` to `cubin` with the NVRTC at `library`. Throws Error: bad input with the compiler's log,
/// or environment.
void run_nvrtc(const std::filesystem::path& library, const std::filesystem::path& source,
               const std::filesystem::path& cubin, std::vector<const char*> options);

}  // namespace grite::kernels::gpu
