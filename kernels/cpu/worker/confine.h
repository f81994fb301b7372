#pragma once

// Each does what the system allows, and cannot be undone. A forbidden system call raises SIGSYS.

namespace grite::kernels::cpu {

/// Leaves this process its memory, within a limit, the descriptors that it has, and opening files to read.
void confine_for_loading();
/// Takes away the opening of files too.
void confine_for_running();

}  // namespace grite::kernels::cpu
