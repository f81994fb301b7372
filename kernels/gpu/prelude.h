#pragma once

#include <vector>

namespace grite::kernels::gpu {

struct StubHeader {
  const char* name;
  const char* text;
};

/// What nvcc's headers give a kernel and NVRTC does not. It stands before the candidate.
const char* prelude();

/// The host's headers, which NVRTC cannot read, as far as device code uses them.
std::vector<StubHeader> stub_headers();

}  // namespace grite::kernels::gpu
