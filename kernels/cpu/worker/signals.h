#pragma once

namespace grite::kernels::cpu {

/// From now on a crash, a forbidden system call and a loop that makes no counted step are reported as faults.
void watch_for_signals();

}  // namespace grite::kernels::cpu
