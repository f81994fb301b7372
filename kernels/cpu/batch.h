#pragma once

#include "kernels/backend/cache.h"

namespace grite::kernels::cpu {

/// As Backend::compile_batch. Members with the same includes and buffers share a module and a worker.
std::vector<BatchResult> build_batch(const Host& host, const HostCompiler& compiler,
                                     std::span<const BatchMember> members, Element dtype);

}  // namespace grite::kernels::cpu
