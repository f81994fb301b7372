#pragma once

#include <filesystem>

#include "kernels/backend/backend.h"
#include "kernels/gpu/toolkit.h"

namespace grite::kernels::gpu {

struct Target {
  Toolkit toolkit;
  /// As in Card.
  int architecture = 0;
};

/// The cached machine code of `kernel`, with an entry for each launch. It needs no card. NVRTC runs in a
/// child, under limits. Any thread may call. Throws as Backend::compile does.
std::filesystem::path compile_cubin(const Host& host, const Target& target, const KernelFile& kernel,
                                    const Signature& signature, Element dtype);

}  // namespace grite::kernels::gpu
