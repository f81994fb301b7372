#pragma once

#include <cstdint>
#include <memory>

#include "kernels/backend/backend.h"

namespace grite::kernels {

enum class GpuAccess : std::uint8_t { allowed, required, hidden };

/// Runs kernels that have `KernelFile::python`, and is named `python`. Compiling loads the file; whatever a
/// JIT compiler refuses later is a trap of that case.
std::unique_ptr<Backend> make_python_backend(const Host& host, GpuAccess gpu);

}  // namespace grite::kernels
