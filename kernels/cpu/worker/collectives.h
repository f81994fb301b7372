#pragma once

#include <array>
#include <cstdint>

#include "kernels/cpu/hooks.h"
#include "kernels/cpu/worker/ordering.h"

namespace grite::kernels::cpu {

/// A lane's part in a shuffle, vote or reduction.
struct Collective {
  WarpOp op = WarpOp::sync;
  Lanes mask = 0;
  std::uint64_t value = 0;
  unsigned operand = 0;
  unsigned width = kWarpSize;
  std::uint64_t result = 0;
};

/// Sets the results of `lanes`, which all ask for the same op. A shuffle from any other lane gives 0.
void complete(std::array<Collective, kWarpSize>& parts, Lanes lanes);

}  // namespace grite::kernels::cpu
