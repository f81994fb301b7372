// op: softmax
// dtypes: f32, f16, bf16
// launch: ops::online_softmax<scalar_t, 32><<<(B * S + 1) / 2, 64>>>(input, out, B * S, H)

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

namespace ops {

struct Normalizer {
  float max;
  float sum;
};

__device__ inline Normalizer merge(Normalizer a, Normalizer b) {
  const float max = fmaxf(a.max, b.max);
  return {max, fmaf(a.sum, __expf(a.max - max), b.sum * __expf(b.max - max))};
}

template <typename T, unsigned kLanes>
__global__ void online_softmax(const T* __restrict__ in, T* __restrict__ out, int64_t rows, int64_t cols) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<kLanes> tile = cg::tiled_partition<kLanes>(block);
  const int64_t row = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  if (row >= rows) return;

  Normalizer state{-FLT_MAX, 0.f};
  for (int64_t c = tile.thread_rank(); c < cols; c += tile.size())
    state = merge(state, {float(in[row * cols + c]), 1.f});
  for (unsigned mask = kLanes / 2; mask > 0; mask /= 2)
    state = merge(state, {tile.shfl_xor(state.max, mask), tile.shfl_xor(state.sum, mask)});
  for (int64_t c = tile.thread_rank(); c < cols; c += tile.size())
    out[row * cols + c] = T(__expf(float(in[row * cols + c]) - state.max) / state.sum);
}

}  // namespace ops
