#pragma once

#include <memory>

#include "kernels/backend/backend.h"

namespace grite::kernels {

/// Runs kernels as native code, one fiber a thread, and checks each access. It needs a C++ compiler, which it
/// looks for when first asked to compile or for its device, and no CUDA Toolkit.
std::unique_ptr<Backend> make_cpu_backend(const Host& host);

}  // namespace grite::kernels
