#pragma once

#include <filesystem>

#include "kernels/backend/cache.h"

namespace grite::kernels::cpu {

/// The kernel file as a shared object in the cache, instrumented for the worker. It exports `grite_launch`,
/// which runs one thread of a launch, and `grite_anchor`, a `__shared__` variable. Throws as
/// Backend::compile.
std::filesystem::path compile_module(const Host& host, const HostCompiler& compiler, const KernelFile& kernel,
                                     const Signature& signature, Element dtype);

}  // namespace grite::kernels::cpu
