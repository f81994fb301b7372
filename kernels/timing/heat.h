#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "kernels/gpu/gpu_link.h"
#include "kernels/timing/bench.h"
#include "kernels/timing/workload.h"

namespace grite::kernels {

/// A kernel that is ready to run at a workload's shape, and where its results go.
struct Entrant {
  const KernelFile* kernel = nullptr;
  Timing* timing = nullptr;
  std::filesystem::path code;
  std::vector<Geometry> launches;
  std::vector<std::size_t> scratch_bytes;
};

/// Times `entrants` in turns, with the card to itself, and checks their outputs. It fills in their `samples`
/// and `wrong`, and the peaks. After a trap, nothing is filled in.
std::optional<Trap> run_heat(gpu::GpuLink& link, const Op& op, const Workload& workload,
                             std::span<const Entrant> entrants, const TimingEffort& effort, Peaks& peaks);

}  // namespace grite::kernels
