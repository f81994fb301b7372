#pragma once

#include <array>
#include <vector>

#include "kernels/cpu/worker/access.h"

namespace grite::kernels::cpu {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMostWarps = 32;
/// One bit for each lane of a warp.
using Lanes = std::uint32_t;

/// Which accesses happen before which. Blocks run one after another, so a time also names a block.
class Ordering {
 public:
  void begin_launch();
  void begin_block();
  void barrier() { barrier_ = ++now_; }
  /// `lanes` have met. `whole`: the warp has no other live ones.
  void warp_sync(unsigned warp, Lanes lanes, bool whole);
  /// Publishes what the block has done so far to each thread that then reads an atomic or volatile word.
  /// Which word is not tracked, so this errs towards finding no race.
  void fence();
  void acquire(unsigned thread) { block_acquired_ = warps_[thread / kWarpSize].acquired = now_; }

  Time now() const { return now_; }
  /// Earlier accesses to such memory cannot race.
  Time horizon(Region::Kind kind) const { return kind == Region::Kind::shared ? block_ : launch_; }
  bool in_this_block(const Access& access) const { return access.time >= block_; }
  /// The rank in the grid of the block that made an access of this launch.
  std::size_t block_of(const Access& access) const;

  /// Whether an access of this launch happens before what `thread` does now.
  bool precedes(const Access& access, unsigned thread) const {
    if (!in_this_block(access)) return block_acquired_ >= block_ && was_published(access);
    if (access.time < barrier_ || access.thread == thread) return true;
    const Warp& warp = warps_[thread / kWarpSize];
    if (access.thread / kWarpSize == thread / kWarpSize &&
        (access.time < warp.met || access.time < warp.heard[thread % kWarpSize][access.thread % kWarpSize]))
      return true;
    return access.time < warp.acquired && access.time < blocks_.back().fenced;
  }

 private:
  struct Block {
    Time begun = 0;
    Time fenced = 0;
  };
  struct Warp {
    Time met = 0;
    Time acquired = 0;
    /// `heard[a][b]`: what lane b did before this time precedes lane a.
    std::array<std::array<Time, kWarpSize>, kWarpSize> heard{};
  };

  bool was_published(const Access& access) const { return access.time < blocks_[block_of(access)].fenced; }

  Time now_ = 0;
  Time launch_ = 0;
  Time block_ = 0;
  Time barrier_ = 0;
  Time block_acquired_ = 0;
  std::vector<Block> blocks_;
  std::array<Warp, kMostWarps> warps_;
};

/// Calls `visit(lane)` for each, from the lowest.
template <typename Visit>
void each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(__builtin_ctz(lanes)));
}

}  // namespace grite::kernels::cpu
