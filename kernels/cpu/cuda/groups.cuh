// <cooperative_groups.h>: blocks, tiles of a warp, and the collectives on them.

#pragma once
#pragma GCC system_header

namespace cooperative_groups {

/// A block, or some lanes of the calling thread's warp.
class thread_group {
 public:
  /// No lanes: the block.
  GRITE_INLINE explicit thread_group(unsigned lanes) : lanes_(lanes) {}

  GRITE_INLINE unsigned size() const { return lanes_ ? __popc(lanes_) : blockDim.x * blockDim.y * blockDim.z; }
  GRITE_INLINE unsigned num_threads() const { return size(); }
  GRITE_INLINE unsigned thread_rank() const { return lanes_ ? __popc(lanes_ & ((1u << in_block() % 32) - 1)) : in_block(); }
  GRITE_INLINE void sync(int line = __builtin_LINE()) const { lanes_ ? __syncwarp(lanes_) : __syncthreads(line); }

  GRITE_INLINE static unsigned in_block() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
  GRITE_INLINE static unsigned tile_lanes(unsigned size) {
    if (size > 32) grite_needs_gpu("a tile of more than 32 threads");
    return ~0u >> (32 - size) << in_block() % 32 / size * size;
  }

 protected:
  unsigned lanes_;
};

struct thread_block : thread_group {
  GRITE_INLINE thread_block() : thread_group(0) {}
  GRITE_INLINE static dim3 group_index() { return blockIdx; }
  GRITE_INLINE static dim3 thread_index() { return threadIdx; }
  GRITE_INLINE static dim3 group_dim() { return blockDim; }
  GRITE_INLINE static dim3 dim_threads() { return blockDim; }
};

struct coalesced_group : thread_group {
  using thread_group::thread_group;

  template <class T> T shfl(T value, unsigned rank) const { return __shfl_sync(lanes_, value, lane_of(rank % size())); }
  template <class T> T shfl_down(T value, unsigned by) const { return shfl(value, thread_rank() + (thread_rank() + by < size() ? by : 0)); }
  template <class T> T shfl_up(T value, unsigned by) const { return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0)); }
  template <class T> unsigned match_any(T value) const { return ranks_of(__match_any_sync(lanes_, value)); }
  unsigned ballot(int vote) const { return ranks_of(__ballot_sync(lanes_, vote)); }
  int any(int vote) const { return __any_sync(lanes_, vote); }
  int all(int vote) const { return __all_sync(lanes_, vote); }

 private:
  unsigned lane_of(unsigned rank) const {
    unsigned rest = lanes_;
    while (rank-- > 0) rest &= rest - 1;
    return __ffs(rest) - 1;
  }
  unsigned ranks_of(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rank = 0; rank < size(); ++rank) ranks |= (lanes >> lane_of(rank) & 1) << rank;
    return ranks;
  }
};

template <unsigned kSize, class Parent = void> class thread_block_tile : public coalesced_group {
 public:
  GRITE_INLINE explicit thread_block_tile(const thread_group& parent)
      : coalesced_group(tile_lanes(kSize)), rank_(parent.thread_rank() / kSize), count_((parent.size() + kSize - 1) / kSize) {}
  template <class Other> GRITE_INLINE thread_block_tile(const thread_block_tile<kSize, Other>& other)
      : coalesced_group(other), rank_(other.meta_group_rank()), count_(other.meta_group_size()) {}

  static constexpr unsigned size() { return kSize; }
  static constexpr unsigned num_threads() { return kSize; }
  GRITE_INLINE static unsigned thread_rank() { return in_block() % kSize; }
  GRITE_INLINE unsigned meta_group_rank() const { return rank_; }
  GRITE_INLINE unsigned meta_group_size() const { return count_; }
  template <class T> GRITE_INLINE T shfl(T value, unsigned rank) const { return __shfl_sync(lanes_, value, rank, kSize); }
  template <class T> GRITE_INLINE T shfl_down(T value, unsigned by) const { return __shfl_down_sync(lanes_, value, by, kSize); }
  template <class T> GRITE_INLINE T shfl_up(T value, unsigned by) const { return __shfl_up_sync(lanes_, value, by, kSize); }
  template <class T> GRITE_INLINE T shfl_xor(T value, unsigned by) const { return __shfl_xor_sync(lanes_, value, by, kSize); }

 private:
  unsigned rank_, count_;
};

struct grid_group {
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static unsigned long long num_blocks() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + 1ull * gridDim.y * blockIdx.z); }
  static unsigned long long size() { return num_blocks() * thread_block().size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block().size() + thread_group::in_block(); }
  static void sync(int = 0) { grite_needs_gpu("a barrier across the grid"); }
};

GRITE_INLINE thread_block this_thread_block() { return {}; }
GRITE_INLINE grid_group this_grid() { return {}; }
GRITE_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
GRITE_INLINE thread_block_tile<1> this_thread() { return thread_block_tile<1>(thread_block()); }
GRITE_INLINE thread_group tiled_partition(const thread_group&, unsigned size) { return thread_group(thread_group::tile_lanes(size)); }
template <unsigned kSize, class Parent> GRITE_INLINE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<kSize, Parent>(parent);
}
template <class Group> GRITE_INLINE void sync(const Group& group, int line = __builtin_LINE()) { group.sync(line); }

#define GRITE_FOLD(name, result) \
  template <class T> struct name { GRITE_INLINE T operator()(T a, T b) const { return result; } };
GRITE_FOLD(plus, a + b) GRITE_FOLD(less, b < a ? b : a) GRITE_FOLD(greater, a < b ? b : a)
GRITE_FOLD(bit_and, a & b) GRITE_FOLD(bit_or, a | b) GRITE_FOLD(bit_xor, a ^ b)

template <class Group, class T, class Fold = plus<T>> T inclusive_scan(const Group& group, T value, Fold fold = {}) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    const T before = group.shfl_up(value, by);
    if (group.thread_rank() >= by) value = fold(before, value);
  }
  return value;
}
template <class Group, class T, class Fold = plus<T>> T exclusive_scan(const Group& group, T value, Fold fold = {}) {
  const T before = group.shfl_up(inclusive_scan(group, value, fold), 1);
  return group.thread_rank() == 0 ? T{} : before;
}
template <class T, class Fold> T reduce(const coalesced_group& group, T value, Fold fold) {
  return group.shfl(inclusive_scan(group, value, fold), group.size() - 1);
}
template <unsigned kSize, class Parent, class T, class Fold> T reduce(const thread_block_tile<kSize, Parent>& tile, T value, Fold fold) {
  for (unsigned by = kSize / 2; by > 0; by /= 2) value = fold(value, tile.shfl_xor(value, by));
  return value;
}

}  // namespace cooperative_groups
