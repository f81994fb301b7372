#pragma once

namespace grite::kernels::gpu {

/// Runs a WorkerPool's jobs on the card, until the pool goes or a kernel faults.
void serve();

}  // namespace grite::kernels::gpu
