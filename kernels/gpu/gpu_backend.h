#pragma once

#include <memory>

#include "kernels/backend/backend.h"

namespace grite::kernels {

/// Whether there is an NVIDIA card in view, with its driver and an NVRTC to match. It does not wake the card.
bool gpu_present(const Host& host);

/// Starts to wake the card, and does not wait for it, so make this early. Throws Error (environment) that
/// says what is missing.
std::unique_ptr<Backend> make_gpu_backend(const Host& host);

}  // namespace grite::kernels
