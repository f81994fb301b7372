#include "kernels/cpu/worker/ordering.h"

#include <algorithm>

namespace grite::kernels::cpu {

void Ordering::begin_launch() {
  launch_ = ++now_;
  blocks_.clear();
}

void Ordering::begin_block() {
  block_ = barrier_ = ++now_;
  blocks_.push_back({.begun = block_});
}

void Ordering::warp_sync(unsigned warp, Lanes lanes, bool whole) {
  ++now_;
  if (whole) {
    warps_[warp].met = now_;
    return;
  }
  auto& heard = warps_[warp].heard;
  std::array<Time, kWarpSize> pooled{};
  each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < kWarpSize; ++other)
      pooled[other] = std::max(pooled[other], heard[lane][other]);
    pooled[lane] = now_;
  });
  each_lane(lanes, [&](unsigned lane) { heard[lane] = pooled; });
}

void Ordering::fence() {
  blocks_.back().fenced = ++now_;
}

std::size_t Ordering::block_of(const Access& access) const {
  return std::ranges::upper_bound(blocks_, access.time, {}, &Block::begun) - blocks_.begin() - 1;
}

}  // namespace grite::kernels::cpu
