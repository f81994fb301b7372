#pragma once

#include <optional>

#include "kernels/backend/worker_link.h"
#include "kernels/gpu/worker/driver.h"

namespace grite::kernels::gpu {

/// Runs the job of heat_protocol.h, and then frees all that it took of the card. The trap is that of an
/// entrant that cannot be launched. After a throw, the process must end.
std::optional<Trap> serve_heat(const WorkerLink& link, const Driver& driver, const Job& job);

}  // namespace grite::kernels::gpu
